// Asks the daemon that served this page for a JSON document.

const PATIENCE_MS = 10000;

// Fails with a sentence for people.
export async function get(path, headers = {}) {
  let response, body;
  try {
    response = await fetch(path, {headers, signal: AbortSignal.timeout(PATIENCE_MS)});
    body = await response.json();
  } catch (error) {
    throw new Error('the validator cannot be reached');
  }
  if (!response.ok) throw new Error(body.error);
  return body;
}
