// The WebSocket over which the daemon tells each watched game, and says that it is still there.
// docs/story.md has the messages.

const RETRY_MS_MIN = 500;
const RETRY_MS_MAX = 8000;
const SILENCE_MS = 6000; // the daemon sends a pulse every two seconds

const texts = new Map(); // by id: the bytes of its story that have come on this socket
const listeners = new Set();
let watched = [];
let onStory = null;
let socket = null;
let silence = null;
let retryMs = RETRY_MS_MIN;
let pulse = null;
let failed = false;
let clockOffset = 0;

// The daemon's time in seconds: this device's clock may be minutes out.
export const now = () => (performance.now() + clockOffset) / 1000;

// A number that changes when the lists may have; null while the daemon cannot be reached.
export const revision = () => pulse && pulse.revision;

// Why what the page shows may be stale, as {label, why}; null when it is live.
export function staleness() {
  if (!pulse && !failed) return {label: 'Connecting', why: ''};
  if (!pulse) return {label: 'Reconnecting', why: 'The validator cannot be reached.'};
  if (pulse.delayed) return {label: 'Delayed', why: 'The validator is behind with its work.'};
  const [relay] = pulse.relays_behind;
  if (!relay) return null;
  return relay.connected
    ? {label: 'Catching up', why: `The validator is catching up with ${relay.url}.`}
    : {label: 'Relay down', why: `The validator cannot reach ${relay.url}.`};
}

// Calls `listener` at each pulse, and when the socket is lost.
export function listen(listener, signal) {
  listeners.add(listener);
  if (signal) signal.addEventListener('abort', () => listeners.delete(listener));
}

function ask() {
  if (socket && socket.readyState === WebSocket.OPEN) {
    socket.send(JSON.stringify(['WATCH', ...watched]));
  }
}

// Takes the place of what was watched before. `listener` gets an id and its whole story: at once if
// the id is new, and then after each change.
export function watch(ids, listener) {
  const same = ids.join() === watched.join();
  [watched, onStory] = [ids, listener];
  for (const id of texts.keys()) if (!ids.includes(id)) texts.delete(id);
  if (!same) ask();
}

function receivePiece(id, offset, size, piece) {
  if (!watched.includes(id) || (offset > 0 && !texts.has(id))) return;
  let bytes = texts.get(id);
  if (!bytes || bytes.length !== size) {
    const kept = bytes ? bytes.subarray(0, offset) : [];
    texts.set(id, bytes = new Uint8Array(size));
    bytes.set(kept);
  }
  const {written} = new TextEncoder().encodeInto(piece, bytes.subarray(offset));
  if (offset + written === size) onStory(id, JSON.parse(new TextDecoder().decode(bytes)));
}

function receive({data}) {
  expectWord();
  const end = data.indexOf('\n');
  const [verb, id, offset, size] = data.slice(0, end).split(' ');
  if (verb === 'STORY') receivePiece(id, Number(offset), Number(size), data.slice(end + 1));
  if (verb !== 'PULSE') return;
  pulse = JSON.parse(data.slice(end + 1));
  clockOffset = pulse.now_ms - performance.now();
  retryMs = RETRY_MS_MIN;
  listeners.forEach(listener => listener());
}

// A daemon that hangs closes nothing, so the socket is abandoned without waiting for it.
function abandon() {
  socket.onopen = socket.onmessage = socket.onclose = null;
  socket.close();
  clearTimeout(silence);
  texts.clear();
  [socket, pulse, failed] = [null, null, true];
  listeners.forEach(listener => listener());
  setTimeout(connect, retryMs * (0.5 + Math.random() / 2));
  retryMs = Math.min(2 * retryMs, RETRY_MS_MAX);
}

function expectWord() {
  clearTimeout(silence);
  silence = setTimeout(abandon, SILENCE_MS);
}

export function connect() {
  socket = new WebSocket(new URL('.', location.href).href.replace(/^http/, 'ws'));
  Object.assign(socket, {onopen: ask, onmessage: receive, onclose: abandon});
  expectWord();
}
