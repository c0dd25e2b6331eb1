// Players' names. Anyone can take any name, so one is never shown without the key.
import {linkTo} from './address.js';
import {get} from './daemon.js';
import {el} from './dom.js';
import {npub} from './nip19.js';
import {drawSoon} from './screen.js';

const KEYS_AT_ONCE = 100;
const FRESH_MS = 60000;
const RETRY_MS = 3000;
const known = new Map(); // by key: {name, npub, until}
const wanted = [];

async function fetchNames() {
  const keys = wanted.splice(0, KEYS_AT_ONCE);
  if (wanted.length > 0) setTimeout(fetchNames);
  try {
    const names = await get(`names/${keys.join()}`);
    for (const key of keys) known.get(key).name = names[key];
    drawSoon();
  } catch (error) {
    for (const key of keys) known.get(key).until = Date.now() + RETRY_MS;
  }
}

function playerOf(pubkey) {
  if (!known.has(pubkey)) known.set(pubkey, {npub: npub(pubkey), until: 0});
  const player = known.get(pubkey);
  if (player.until <= Date.now()) {
    player.until = Date.now() + FRESH_MS;
    if (wanted.push(pubkey) === 1) setTimeout(fetchNames);
  }
  return player;
}

const shortKey = player => `${player.npub.slice(0, 10)}…${player.npub.slice(-4)}`;

export function playerText(pubkey) {
  const player = playerOf(pubkey);
  return player.name ? `\u2068${player.name}\u2069 (${shortKey(player)})` : shortKey(player);
}

export function playerName(pubkey) {
  const player = playerOf(pubkey);
  return el('span.named', {}, player.name ? el('bdi.name', {}, player.name) : null,
    el('span.key', {}, shortKey(player)));
}

export function playerLink(pubkey, settings) {
  const name = playerOf(pubkey).npub;
  return el('a.person', {href: linkTo(name, settings), title: name}, playerName(pubkey));
}
