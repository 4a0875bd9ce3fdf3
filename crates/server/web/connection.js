// The socket: commands and questions out, events in, and coming back when it drops.

/** @import { Line, Proof, Questions, ServerEvent, View } from "./protocol.js" */

const CLOSED_ON_PURPOSE = 1000;
const NOT_LOGGED_IN = 4000;

/** The server closes the socket on anything longer. */
const MAX_FRAME_BYTES = 160 * 1024;

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;

/** A socket that has been silent for this long after a question is taken for dead. */
const PATIENCE_MS = 30_000;

/**
 * @typedef {object} Happenings
 * @property {Line[]} lines
 * @property {View} view
 * @property {Proof} proof
 * @property {boolean} colour
 * @property {undefined} entered
 * @property {string} lost It will be tried again. With the server's reason, if it gave one.
 * @property {undefined} ended By QUIT, a wizard, or a login elsewhere.
 * @property {string} refused
 */

export class Connection {
  /** @type {WebSocket | undefined} */
  #socket;
  #events = new EventTarget();
  #asGuest = false;
  #hasEntered = false;
  #failures = 0;
  /** @type {number | undefined} */
  #retry;
  /** @type {number | undefined} */
  #watchdog;
  #questionsAsked = 0;
  /** @type {Map<number, {resolve: (value: any) => void, reject: (error: Error) => void}>} */
  #awaited = new Map();

  constructor() {
    const hurry = () => this.#retry !== undefined && !document.hidden && this.open();
    addEventListener("online", hurry);
    document.addEventListener("visibilitychange", hurry);
  }

  /**
   * @template {keyof Happenings} Name
   * @param {Name} name
   * @param {(detail: Happenings[Name]) => unknown} listener
   * @param {AddEventListenerOptions} [options]
   */
  on(name, listener, options) {
    this.#events.addEventListener(name, (event) => listener(/** @type {CustomEvent} */ (event).detail), options);
  }

  open(asGuest = this.#asGuest) {
    this.close();
    this.#asGuest = asGuest;
    const address = new URL(asGuest ? "socket?guest" : "socket", location.href);
    address.protocol = address.protocol.replace("http", "ws");
    this.#socket = new WebSocket(address);
    this.#socket.onmessage = (message) => this.#receive(JSON.parse(message.data));
    this.#socket.onclose = ({ code, reason }) => this.#closed(code, reason);
    this.#expectReply();
  }

  close() {
    clearTimeout(this.#retry);
    clearTimeout(this.#watchdog);
    if (this.#socket) {
      this.#socket.onmessage = this.#socket.onclose = null;
      this.#socket.close();
    }
    this.#socket = this.#retry = this.#watchdog = undefined;
    this.#hasEntered = false;
    for (const { reject } of this.#awaited.values()) reject(new Error("The connection was lost."));
    this.#awaited.clear();
  }

  /**
   * Throws if it cannot be sent. Nothing is queued, since a late command may no longer be meant.
   * @param {{line: string} | {click: string} | {ask: [number, object]}} message
   */
  send(message) {
    if (!this.#socket || !this.#hasEntered) throw new Error("You are not connected.");
    // Half of a surrogate pair is not text, and the server would close the socket on it.
    const mend = (/** @type {string} */ _, /** @type {unknown} */ value) =>
      typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\uFFFD") : value;
    const frame = JSON.stringify(message, mend);
    if (new Blob([frame]).size > MAX_FRAME_BYTES) throw new Error("That is too long to send.");
    this.#socket.send(frame);
  }

  /**
   * Answered after every command sent before it. A refusal rejects it, with the reason.
   * @template {keyof Questions} About
   * @param {About} about
   * @param {Questions[About][0]} details
   * @returns {Promise<Questions[About][1]>}
   */
  ask(about, details) {
    return new Promise((resolve, reject) => {
      const id = ++this.#questionsAsked;
      this.send({ ask: [id, { about, ...details }] });
      this.#awaited.set(id, { resolve, reject });
      this.#expectReply();
    });
  }

  #expectReply() {
    this.#watchdog ??= setTimeout(() => this.#closed(0, ""), PATIENCE_MS);
  }

  /** @param {ServerEvent[]} events */
  #receive(events) {
    clearTimeout(this.#watchdog);
    this.#watchdog = undefined;
    if (!this.#hasEntered) {
      this.#hasEntered = true;
      this.#failures = 0;
      this.#emit("entered", undefined);
    }
    /** @type {Line[]} */
    const lines = [];
    for (const event of events) {
      if (typeof event === "string") lines.push({ kind: "plain", runs: [{ text: event }] });
      else if (Array.isArray(event)) lines.push({ kind: "listing", runs: [{ text: event[0] }] });
      else if ("line" in event) lines.push(event.line);
      else if ("view" in event) this.#emit("view", event.view);
      else if ("proof" in event) this.#emit("proof", event.proof);
      else if ("colour" in event) this.#emit("colour", event.colour);
      else if ("answer" in event) this.#claim(event.answer.id)?.resolve(event.answer.value);
      else if ("refusal" in event) this.#claim(event.refusal.id)?.reject(new Error(event.refusal.reason));
    }
    if (lines.length > 0) this.#emit("lines", lines);
  }

  /** @param {number} id */
  #claim(id) {
    const asker = this.#awaited.get(id);
    this.#awaited.delete(id);
    return asker;
  }

  /**
   * @param {number} code
   * @param {string} reason
   */
  #closed(code, reason) {
    this.close();
    if (code === NOT_LOGGED_IN) return this.#emit("refused", reason);
    if (code === CLOSED_ON_PURPOSE) return this.#emit("ended", undefined);
    // The spread keeps a whole world from returning in the same instant.
    const wait = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LONGEST_RETRY_MS);
    this.#retry = setTimeout(() => this.open(), wait * (0.5 + Math.random() / 2));
    this.#emit("lost", reason);
  }

  /**
   * @template {keyof Happenings} Name
   * @param {Name} name
   * @param {Happenings[Name]} detail
   */
  #emit(name, detail) {
    this.#events.dispatchEvent(new CustomEvent(name, { detail }));
  }
}
