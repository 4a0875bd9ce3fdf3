// What crosses the socket. The server's side is src/web/protocol.rs.

export interface WorldInfo {
  name: string;
  welcome: string;
  registration: boolean;
  guests: boolean;
}

export interface Run {
  text: string;
  colour?: string;
  bold?: boolean;
  command?: string;
}

export interface Line {
  /** `typed` and `aside` are the page's own. */
  kind: "plain" | "speech" | "page" | "presence" | "error" | "listing" | "typed" | "aside";
  runs: Run[];
}

export interface Named {
  id: number;
  name: string;
}

export interface Listed {
  shown: Named[];
  more: number;
}

export interface Exit {
  name: string;
  to: number | null;
}

export interface Room extends Named {
  description: string;
  exits: Exit[];
  things: Listed;
  players: Listed;
}

export interface View {
  player: Named;
  is_builder: boolean;
  room: Room;
  inventory: Listed;
}

export interface ProvedRoom extends Named {
  exits: Exit[];
  marks: ("win" | "lose" | "trap" | "unreached")[];
  is_on_the_way: boolean;
}

export interface Proof {
  title: string;
  start: number;
  verdict: string;
  rooms: ProvedRoom[];
}

/** A frame from the server is a list of these. A bare string is a plain line, and one in a list is a row of a listing. */
export type ServerEvent =
  | string
  | [string]
  | { line: Line }
  | { view: View }
  | { proof: Proof }
  | { colour: boolean }
  | { answer: { id: number; value: unknown } }
  | { refusal: { id: number; reason: string } };

export interface ClassRow {
  target: string;
  name: string;
  depth: number;
  owner: string;
  is_published: boolean;
  instances: number;
}

export interface Row {
  text: string;
  subject: { kind: "target" | "property" | "program"; name: string } | null;
}

export interface Inspection {
  target: string;
  may_change: boolean;
  title: string;
  attributes: [string, Row][];
  sections: [string, Row[]][];
}

/** Start, end and meaning. */
export type Stretch = [number, number, string];

export interface Version {
  source: string;
  author: string;
  written: number;
}

export interface ProgramText {
  program: string;
  holder: string;
  header: string;
  may_change: boolean;
  versions: Version[];
  highlights: Stretch[];
  draft: string | null;
}

export interface Problem {
  start: number;
  end: number;
  message: string;
  hints: string[];
}

export interface Review {
  highlights: Stretch[];
  problems: Problem[];
}

/** For each question: what it takes, and what it is answered with. */
export interface Questions {
  who: [{}, Listed];
  words: [{}, string[]];
  actions: [{ thing: number }, string[]];
  classes: [{}, ClassRow[]];
  inspect: [{ target: string }, Inspection];
  program: [{ program: string }, ProgramText];
  review: [{ program: string; source: string }, Review];
  save: [{ program: string; source: string; opened: number }, Review];
}
