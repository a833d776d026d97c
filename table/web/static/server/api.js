// Talking to the server, and saying so when it has gone.

import { part, sleep } from "../dom.js";

/** @import { Draft, Findings, Form, Frame, Hint, ListedAgent, Lobby } from "./replies.js" */
/** @import { Network, RuleBook, Setup, Table } from "./replies.js" */

const HEARTBEAT_SECONDS = 1;
const HUNG_MS = 6000;

/** The server answered, and said no. */
export class Refusal extends Error {
  status = 0;
}
/** The server did not answer. The page says so until it does. */
export class Offline extends Error {}

const banner = part(document, "#offline");
const compilingNotice = part(document, "#compiling");

async function request(path, options) {
  let reply, body;
  try {
    reply = await fetch(`/api/${path}`, options);
    body = await reply.blob();
  } catch {
    banner.hidden = false;
    throw new Offline();
  }
  if (reply.ok) return body;
  const isOurs = body.type.startsWith("application/json");
  const text = isOurs ? JSON.parse(await body.text()).error : `The table failed (${reply.status}).`;
  throw Object.assign(new Refusal(text), { status: reply.status });
}

const posting = (body) => ({
  method: "POST",
  headers: { "Content-Type": "application/json" },
  body: body instanceof Blob ? body : JSON.stringify(body),
});
const parsed = async (path, options) => JSON.parse(await (await request(path, options)).text());

/**
 * @type {{
 *   (path: `lobby${string}`): Promise<Lobby>,
 *   (path: "network"): Promise<Network>,
 *   (path: `games/${string}/agents`): Promise<ListedAgent[]>,
 *   (path: `setup${string}`): Promise<Setup>,
 *   (path: `games/${string}/rules`): Promise<RuleBook>,
 *   (path: `games/${string}/hint`): Promise<Hint>,
 *   (path: `games/${string}/review/${number}/${number}`): Promise<Frame>,
 *   (path: `games/${string}/review/${number}/marks`): Promise<Findings>,
 *   (path: `games/${string}`): Promise<Table>,
 * }}
 */
export const get = parsed;
/** @type {(path: string, body?: object | null) => Promise<Table>} */
export const post = (path, body = {}) => parsed(path, posting(body));

/** The game that this table's screens are to show. @param {Table} table */
export const whereNow = async (table) => (table.now_at ? get(`games/${table.now_at}`) : table);

/** @type {(draft: Draft) => Promise<Form>} */
export const formFor = (draft) => parsed("form", posting(draft));

// A record is passed on unparsed: JavaScript would round a big seed.
/** @param {string} id */
export const recordOf = (id) => request(`games/${id}/record`);

/**
 * Subscribe to a game's server-sent events. Returns the function that unsubscribes.
 * @type {(id: string, query: string, onTable: (table: Table) => void, onLost: () => void) =>
 *   () => void}
 */
export function listen(id, query, onTable, onLost) {
  const source = new EventSource(`/api/games/${id}/events?${query}&pings`);
  source.onmessage = ({ data }) => onTable(JSON.parse(data));
  source.onerror = () => (source.close(), onLost());
  return () => source.close();
}

/**
 * Keep polling whether the server is up or compiling. Call `onReturn` when it is back.
 * The pings also tell the server that this screen is still there.
 */
export async function watchServer(onReturn) {
  for (;;) {
    await sleep(HEARTBEAT_SECONDS);
    const { isThere, compiling } = await parsed("ping", {
      signal: AbortSignal.timeout(HUNG_MS),
    }).then(
      (reply) => ({ isThere: true, compiling: reply.compiling }),
      (error) => ({ isThere: error instanceof Refusal, compiling: false }),
    );
    compilingNotice.hidden = !compiling;
    if (isThere && !banner.hidden) {
      banner.hidden = true;
      onReturn();
    }
  }
}
