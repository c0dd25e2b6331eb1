// Chooses what to show from the address, and keeps the header true.
import {address, linkTo} from './address.js';
import {get} from './daemon.js';
import {el, put} from './dom.js';
import {showGames} from './games.js';
import {connect, listen, revision, staleness, watch} from './live.js';
import {npub, parseName} from './nip19.js';
import {drawSoon, nameSite, show} from './screen.js';
import {showSession} from './session.js';
import {showStandings} from './standings.js';
import {noticeView} from './words.js';

const query = document.getElementById('query');
let showing = new AbortController();
let introduced = false;
let saidStale = null;

function route() {
  showing.abort();
  showing = new AbortController();
  const {signal} = showing;
  const {name: typed, settings} = address();
  const name = parseName(typed);
  watch([], null);
  if (typed === '') showGames(null, settings, signal);
  else if (typed === 'standings') showStandings(settings, signal);
  else if (!name) show(() => noticeView('That is not an id', 'Check that the link is complete.'));
  else if (name.isKey) showGames(name.hex, settings, signal);
  else showSession(name.hex, settings, signal);
  for (const link of document.querySelectorAll('nav a')) {
    link.setAttribute('aria-current', link.hash === linkTo(typed) && 'page');
  }
}

// What was typed reaches the address only if it is an id: it might be a secret key. Of a link, to
// this page or to any Nostr client, the last part is the id.
function search(event) {
  event.preventDefault();
  const [path, settings] = query.value.trim().split('#').pop().split('?');
  const name = parseName(path.replace(/\/$/, '').split('/').pop());
  if (!name) {
    query.setCustomValidity(
      'Enter a link to a game, 64 hex digits, or a whole npub, nprofile, note, nevent or naddr.');
    query.reportValidity();
    return;
  }
  const {move, side} = Object.fromEntries(new URLSearchParams(settings));
  location.hash = linkTo(name.isKey ? npub(name.hex) : name.hex, {move, side});
  query.value = '';
  query.blur();
}

async function introduce() {
  introduced = true;
  try {
    const about = await get('.', {accept: 'application/nostr+json'});
    put(document.getElementById('name'), about.name);
    nameSite(about.name);
    put(document.getElementById('signer'), `sankid ${about.version} signs these results as `,
      el('span.key.whole', {}, npub(about.pubkey)));
  } catch (error) {
    introduced = false;
  }
}

function onPulse() {
  const stale = staleness();
  const link = document.getElementById('link');
  link.classList.toggle('live', !stale);
  link.title = stale ? stale.why : 'Moves and results appear as they happen.';
  put(link, stale ? stale.label : 'Live');
  if (link.title !== saidStale) drawSoon();
  saidStale = link.title;
  if (!introduced && revision() !== null) introduce();
}

document.getElementById('search').addEventListener('submit', search);
query.addEventListener('input', () => query.setCustomValidity(''));
window.addEventListener('hashchange', route);
listen(onPulse);
connect();
route();
