// Chooses what to show from the address: #/ for the lists, #/NAME for a session or a player.
import {el, put} from './dom.js';
import {showLists} from './lists.js';
import {npub, parseName} from './names.js';
import {connect, subscribe, tagValue, tags} from './relay.js';
import {showSession} from './session.js';
import {notice} from './words.js';

const main = document.querySelector('main');
const query = document.getElementById('query');
let showing = new AbortController();

// Where an event on the feed leads: a notice to its Conclusion, a result or a Ply to its session.
function destination(event) {
  if (event.kind === 1985) return tagValue(event, 'e');
  return (tags(event, 'e').find(tag => tag[3] === 'game_session') || [])[1];
}

// Hex that names no session or Conclusion may be another event's id, or a player's key.
function showOther(hex, signal) {
  const filters = [{ids: [hex]}, {kinds: [3422, 33425], '#p': [hex], limit: 1},
    {kinds: [1985], '#P': [hex], limit: 1}];
  subscribe(filters, signal, event => {
    const name = event.id === hex ? destination(event) : npub(hex);
    if (name) location.replace(`#/${encodeURIComponent(name)}`);
  }, () => put(main, notice('Nothing has this id',
    'It is no session, Conclusion or player that this validator knows: ',
    el('span.key.whole', {}, hex))));
}

async function route() {
  showing.abort();
  showing = new AbortController();
  const {signal} = showing;
  const typed = location.hash.replace(/^#\/?/, '');
  const name = parseName(typed);
  put(main, el('p.foot', {}, 'Loading…'));
  if (typed === '') showLists(main, null, signal);
  else if (!name) put(main, notice('That is not an id', 'Check that the link is complete.'));
  else if (name.isKey) showLists(main, name.hex, signal);
  else if (!await showSession(main, name.hex, signal)) showOther(name.hex, signal);
}

// What was typed reaches the address only if it is an id: it might be a secret key.
function search(event) {
  event.preventDefault();
  const name = parseName(query.value);
  if (!name) {
    query.setCustomValidity('Enter 64 hex digits, or a whole npub, nprofile, note or nevent.');
    query.reportValidity();
    return;
  }
  location.hash = `#/${name.isKey ? npub(name.hex) : name.hex}`;
  query.value = '';
  query.blur();
}

async function introduce() {
  const about = await (await fetch('.', {headers: {accept: 'application/nostr+json'}})).json();
  put(document.getElementById('name'), about.name);
  document.title = `Sanki results · ${about.name}`;
  put(document.getElementById('signer'), `sankid ${about.version} signs these as `,
    el('span.key.whole', {}, npub(about.pubkey)));
}

document.getElementById('search').addEventListener('submit', search);
query.addEventListener('input', () => query.setCustomValidity(''));
window.addEventListener('hashchange', route);
connect(live => {
  const link = document.getElementById('link');
  link.classList.toggle('live', live);
  put(link, live ? 'Live' : 'Reconnecting');
});
route();
introduce();
