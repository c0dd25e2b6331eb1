// The WebSocket to the feed that served this page. It reconnects, and asks again.

const RETRY_MS_MAX = 15000;
const subscriptions = new Map();
let socket = null;
let lastName = 0;

function send(...message) {
  if (socket && socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

export function connect(onState, retryMs = 500) {
  socket = new WebSocket(new URL('.', location.href).href.replace(/^http/, 'ws'));
  let wait = retryMs;
  socket.onopen = () => {
    wait = 500;
    onState(true);
    for (const [name, {filters}] of subscriptions) send('REQ', name, ...filters);
  };
  socket.onmessage = ({data}) => {
    const [verb, name, event] = JSON.parse(data);
    const subscription = subscriptions.get(name);
    if (!subscription) return;
    if (verb === 'EVENT') subscription.onEvent(event);
    else if (verb === 'EOSE') subscription.onStored();
    else if (verb === 'CLOSED') socket.close();
  };
  socket.onclose = () => {
    onState(false);
    setTimeout(() => connect(onState, Math.min(2 * wait, RETRY_MS_MAX)), wait);
  };
}

// Lasts until `signal` is aborted. An event may come again after a reconnection.
export function subscribe(filters, signal, onEvent, onStored = () => {}) {
  if (signal.aborted) return;
  const name = String(++lastName);
  subscriptions.set(name, {filters, onEvent, onStored});
  send('REQ', name, ...filters);
  signal.addEventListener('abort', () => {
    subscriptions.delete(name);
    send('CLOSE', name);
  });
}

export const tags = (event, name) => event.tags.filter(tag => tag[0] === name);
export const tagValue = (event, name) => (tags(event, name)[0] || [])[1];
