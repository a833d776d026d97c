// Talking to the server, and saying so when it has gone.

const HEARTBEAT_MS = 3000;

/** The server answered, and said no. */
export class Refusal extends Error {}
/** The server did not answer. The page says so until it does. */
export class Offline extends Error {}

const banner = document.getElementById("offline");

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
const parsed = async (blob) => JSON.parse(await blob.text());

export const get = (path) => request(path).then(parsed);
export const post = (path, body = {}) => request(path, posting(body)).then(parsed);

// A record is passed on unread: JavaScript would round a big seed.
export const recordOf = (id) => request(`games/${id}/record`);
export const leave = (id) => request(`games/${id}/leave`, posting({}));

/** Keep asking whether the server is there, and call `onReturn` when it is back. */
export function watchServer(onReturn) {
  setInterval(async () => {
    const isThere = await request("ping").then(
      () => true,
      () => false,
    );
    if (isThere && !banner.hidden) {
      banner.hidden = true;
      onReturn();
    }
  }, HEARTBEAT_MS);
}
