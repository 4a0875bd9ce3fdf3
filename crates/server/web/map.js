// The map of where the player has been: a drawing, and the same thing as a list.

import { isByCompass, layOut, learn, visit } from "./atlas.js";
import { byId, element, shape } from "./dom.js";
import { thisBrowser } from "./storage.js";

/** @import { Cell, Place } from "./atlas.js" */
/** @import { Exit, ProvedRoom } from "./protocol.js" */

const [CELL_WIDTH, CELL_HEIGHT] = [104, 58];
const [BOX_WIDTH, BOX_HEIGHT] = [88, 36];
const STUB_SIZE = 22;
const LABEL_CHARACTERS = 13;

/** A badge for each thing that a proof can say of a room, and the same in words. */
const MARKS = {
  win: ["★", "The game can be won here."],
  lose: ["✕", "The game can be lost here."],
  trap: ["!", "A player can get stuck here."],
  unreached: ["?", "No player gets here."],
};

export class WorldMap {
  #frame = byId("map");
  #key = "";
  /** @type {Place[]} */
  #places = [];
  #here = -1;
  /** @type {Map<number, ProvedRoom>} */
  #proved = new Map();
  #lastCommand = "";
  #go;

  /** @param {(exit: string) => void} go */
  constructor(go) {
    this.#go = go;
    new ResizeObserver(() => this.#centre()).observe(this.#frame);
  }

  /**
   * @param {string} traveller Whose map it is.
   * @param {Place} room
   */
  arrive(traveller, room) {
    const key = `map ${traveller}`;
    if (key !== this.#key) [this.#key, this.#places, this.#here] = [key, thisBrowser.get(key, []), -1];
    const places = visit(learn(this.#places, this.#here, this.#lastCommand, room.id), room);
    this.#lastCommand = "";
    if (room.id === this.#here && JSON.stringify(places) === JSON.stringify(this.#places)) return;
    [this.#places, this.#here] = [places, room.id];
    thisBrowser.set(key, places);
    this.#draw();
  }

  /** @param {string} command What the player has just done, which may prove to be a way out. */
  notice(command) {
    this.#lastCommand = command.trim().toLowerCase();
  }

  /**
   * Adds the rooms of a proof, visited or not, in place of those of the last.
   * @param {ProvedRoom[]} rooms
   */
  annotate(rooms) {
    this.#proved = new Map(rooms.map((room) => [room.id, room]));
    this.#draw();
  }

  #draw() {
    /** @type {Map<number, Place>} */
    const places = new Map(this.#proved);
    for (const place of this.#places) {
      // A proof also finds the ways out that a room does not list.
      const isNew = (/** @type {Exit} */ { to }) => !place.exits.some((exit) => exit.to === to);
      const found = this.#proved.get(place.id)?.exits.filter(isNew) ?? [];
      places.set(place.id, { ...place, exits: [...place.exits, ...found] });
    }
    const cells = layOut([...places.values()]);
    const [left, width] = extent([...cells.values()].map(([x]) => x), CELL_WIDTH);
    const [top, height] = extent([...cells.values()].map(([, y]) => y), CELL_HEIGHT);
    const drawing = shape("svg", { width, height, viewBox: `${left} ${top} ${width} ${height}` });
    for (const { id, exits } of places.values()) {
      for (const exit of exits) {
        const [from, to] = [cells.get(id), cells.get(exit.to ?? -1)];
        if (from && to) drawing.append(path(from, to, isByCompass(exit)));
      }
    }
    const ways = places.get(this.#here)?.exits ?? [];
    for (const [id, cell] of cells) {
      const box = this.#box(id, cell, places.get(id));
      const way = ways.find(({ to }) => to === id);
      box.classList.toggle("adjacent", way !== undefined);
      if (way) box.addEventListener("click", () => this.#go(way.name));
      drawing.append(box);
    }
    this.#frame.replaceChildren(drawing);
    byId("places").replaceChildren(...[...places.values()].map((place) => this.#entry(place, places)));
    this.#centre();
  }

  /**
   * @param {number} id
   * @param {Cell} cell
   * @param {Place | undefined} place
   */
  #box(id, [x, y], place) {
    const [width, height] = place ? [BOX_WIDTH, BOX_HEIGHT] : [STUB_SIZE, STUB_SIZE];
    const lines = place ? label(place.name) : ["?"];
    const proved = this.#proved.get(id);
    const kind = id === this.#here ? "here" : place ? "visited" : "unvisited";
    return shape(
      "g",
      { class: proved?.is_on_the_way ? `${kind} on-the-way` : kind, transform: `translate(${x * CELL_WIDTH} ${y * CELL_HEIGHT})` },
      shape("title", {}, [place?.name ?? "Not yet visited", noteOn(proved)].filter(Boolean).join(": ")),
      shape("rect", { x: -width / 2, y: -height / 2, width, height, rx: 7 }),
      ...lines.map((line, index) => shape("text", { y: (index - (lines.length - 1) / 2) * 13 }, line)),
      ...(proved?.marks ?? []).map((mark, index) =>
        shape("text", { class: `badge ${mark}`, x: width / 2 - 3 - index * 15, y: -height / 2 }, MARKS[mark][0]),
      ),
    );
  }

  /**
   * @param {Place} place
   * @param {Map<number, Place>} places
   */
  #entry({ id, name, exits }, places) {
    const ways = exits.map((exit) => `${exit.name} to ${places.get(exit.to ?? -1)?.name ?? "somewhere new"}`);
    const parts = [id === this.#here && "You are here.", ways.length > 0 && `Exits: ${ways.join("; ")}.`, noteOn(this.#proved.get(id))];
    return element("li", {}, element("b", {}, `${name}. `), parts.filter(Boolean).join(" "));
  }

  #centre() {
    const box = this.#frame.querySelector(".here")?.getBoundingClientRect();
    const frame = this.#frame.getBoundingClientRect();
    if (box) this.#frame.scrollBy(box.x - frame.x - (frame.width - box.width) / 2, box.y - frame.y - (frame.height - box.height) / 2);
  }
}

/** @param {ProvedRoom | undefined} room */
function noteOn(room) {
  const marks = (room?.marks ?? []).map((mark) => MARKS[mark][1]);
  return [...(room?.is_on_the_way ? ["The shortest win passes through."] : []), ...marks].join(" ");
}

/**
 * The start and length, in pixels, of a stretch that holds all these cells.
 * @param {number[]} positions
 * @param {number} size
 */
function extent(positions, size) {
  const first = positions.reduce((a, b) => Math.min(a, b), 0);
  const last = positions.reduce((a, b) => Math.max(a, b), 0);
  return [(first - 0.5) * size, (last - first + 1) * size];
}

/**
 * @param {Cell} from
 * @param {Cell} to
 * @param {boolean} isDirect
 */
function path(from, to, isDirect) {
  // Both directions are drawn from the same end, so that their dashes coincide.
  const [[x1, y1], [x2, y2]] = [from, to].sort().map(([x, y]) => [x * CELL_WIDTH, y * CELL_HEIGHT]);
  return shape("line", { x1, y1, x2, y2, class: isDirect ? "direct" : "indirect" });
}

/**
 * A name in one or two short lines.
 * @param {string} name
 */
function label(name) {
  const lines = name.match(new RegExp(`\\S.{0,${LABEL_CHARACTERS - 1}}(?=\\s|$)|\\S{${LABEL_CHARACTERS}}`, "gu")) ?? [];
  return lines.length > 2 ? [lines[0] ?? "", `${lines[1]}…`] : lines;
}
