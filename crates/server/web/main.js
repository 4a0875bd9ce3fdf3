// Puts the page together, and follows the connection between the login form and the game.

import { Vocabulary } from "./completion.js";
import { Connection } from "./connection.js";
import { byId, reasonFor } from "./dom.js";
import { Log } from "./log.js";
import { LoginForm, requestSession } from "./login.js";
import { WorldMap } from "./map.js";
import { Panels } from "./panels.js";
import { Prompt, withoutPassword } from "./prompt.js";
import { ProofPanel } from "./proof.js";
import { thisTab } from "./storage.js";
import { offerThemes } from "./theme.js";
import { countUnreadInTitle } from "./title.js";
import { Workshop } from "./workshop.js";

/** @import { View, WorldInfo } from "./protocol.js" */

const GUEST = "guest";

const connection = new Connection();
const log = new Log(click);
const vocabulary = new Vocabulary(connection);
const prompt = new Prompt(vocabulary, log, type);
const map = new WorldMap(click);
const proofPanel = new ProofPanel(connection, map, type);
const workshop = new Workshop(connection, type);
const viewButtons = byId("views").querySelectorAll("button");

/** Whose scrollback and history this tab holds. */
let visitor = thisTab.get("visitor", "");

/**
 * Sends a command and shows it in the story, or else shows why not.
 * @param {{line: string} | {click: string}} message
 * @param {string} shown
 */
function send(message, shown) {
  log.follow();
  try {
    connection.send(message);
  } catch (error) {
    log.note("error", reasonFor(error));
    return false;
  }
  map.notice("line" in message ? message.line : message.click);
  if (shown) log.note("typed", shown);
  return true;
}

/** @param {string} line */
function type(line) {
  return send({ line }, withoutPassword(line));
}

/**
 * @param {string} command
 * @param {string} [label]
 */
function click(command, label = command) {
  send({ click: command }, label);
}

/** @param {string} name */
function chooseView(name) {
  document.body.dataset.view = name;
  for (const button of viewButtons) button.setAttribute("aria-pressed", String(button.value === name));
  if (name === "build") workshop.refresh();
}

function goToPrompt() {
  if (byId("command").offsetParent === null) chooseView("play");
  prompt.focus();
}

/** @param {View} view */
function see({ player, is_builder, room }) {
  byId("player-name").textContent = player.name;
  byId("build").hidden = !is_builder;
  if (!is_builder && document.body.dataset.view === "build") chooseView("play");
  if (visitor !== GUEST) thisTab.set("visitor", (visitor = player.name.toLowerCase()));
  map.arrive(visitor === GUEST ? GUEST : `${player.id} ${player.name}`, room);
}

/** @param {string} newcomer */
function changeVisitor(newcomer) {
  if (newcomer === visitor) return;
  for (const part of [thisTab, log, prompt, workshop, proofPanel]) part.clear();
  thisTab.set("visitor", (visitor = newcomer));
  chooseView("play");
}

/** @param {boolean} isShown */
function showGame(isShown) {
  for (const id of ["game", "views", "log-out", "skip", "player-name"]) byId(id).hidden = !isShown;
}

/** @param {string} text */
function showStatus(text, offersReconnect = false) {
  if (byId("status").textContent !== text) byId("status").textContent = text;
  byId("reconnect").hidden = !offersReconnect;
}

/** @param {WorldInfo} world */
function start(world) {
  byId("world-name").textContent = world.name;
  countUnreadInTitle(world.name, connection);
  const login = new LoginForm(world, (name) => {
    changeVisitor(name?.toLowerCase() ?? GUEST);
    connection.open(name === null);
  });
  const showLogin = (/** @type {string} */ problem) => {
    showStatus("");
    showGame(false);
    login.show(problem);
  };
  connection.on("entered", () => {
    const isReturn = !byId("game").hidden;
    showStatus("");
    login.hide();
    showGame(true);
    if (byId("log").hasChildNodes()) log.note("aside", "Reconnected");
    if (!isReturn) prompt.focus();
  });
  connection.on("refused", (reason) => showLogin(reason || (visitor ? "Please log in again." : "")));
  connection.on("lost", (reason) => showStatus(`${reason || "The connection was lost."} Reconnecting…`));
  connection.on("ended", () => showStatus("You are disconnected.", true));
  byId("log-out").addEventListener("click", async () => {
    try {
      if (visitor !== GUEST) await requestSession("DELETE");
    } catch (error) {
      return showStatus(`You are still logged in. ${reasonFor(error)}`);
    }
    connection.close();
    changeVisitor("");
    // Nothing that the panels and the editor have shown is left for the next person.
    location.reload();
  });
  connection.open(visitor === GUEST);
}

new Panels(connection, {
  click,
  meet: (roster) => vocabulary.meet(roster),
  page(name) {
    goToPrompt();
    prompt.begin(`page ${name} `);
  },
});
connection.on("lines", (lines) => log.append(lines));
connection.on("view", see);
connection.on("colour", (isWanted) => byId("log").classList.toggle("colourless", !isWanted));
for (const button of viewButtons) button.addEventListener("click", () => chooseView(button.value));
byId("skip").addEventListener("click", goToPrompt);
byId("reconnect").addEventListener("click", () => {
  connection.open();
  goToPrompt();
});
addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && goToPrompt());
offerThemes();

requestSession("GET")
  .then((response) => response.json())
  .then(start, (error) => showStatus(`${reasonFor(error)} Reload the page to try again.`));
