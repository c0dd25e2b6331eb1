// How codes, times and keys are shown.
import {el} from './dom.js';
import {npub} from './names.js';

export const SEATS = ['first', 'second'];

const WORDS = new Map(Object.entries({
  ogi: 'ōgi',
  nomove: 'no move',
  insufficient: 'insufficient material',
  movelimit: 'move limit',
  movecap: 'move cap',
  agreement: 'agreed draw',
  unreached: 'never reached',
}));

export const words = code => WORDS.get(code) || code.replace(/_/g, ' ');
export const capitalised = text => text.charAt(0).toUpperCase() + text.slice(1);
export const sentence = text => capitalised(text) + (text.endsWith('.') ? '' : '.');
export const shortId = id => `${id.slice(0, 8)}…${id.slice(-6)}`;
export const score = result => `${result.first}–${result.second}`;
export const badge = (state, text = state) => el('span.badge', {'data-state': state}, words(text));

export function shortKey(pubkey) {
  const name = npub(pubkey);
  return `${name.slice(0, 10)}…${name.slice(-4)}`;
}

export const playerLink = pubkey =>
  el('a.key', {href: `#/${npub(pubkey)}`, title: npub(pubkey)}, shortKey(pubkey));

export function duration(seconds) {
  const two = number => String(Math.floor(number)).padStart(2, '0');
  const [days, hours] = [Math.floor(seconds / 86400), Math.floor(seconds / 3600)];
  if (days > 0) return `${days}d ${hours % 24}h`;
  if (hours > 0) return `${hours}:${two(seconds / 60 % 60)}:${two(seconds % 60)}`;
  return `${Math.floor(seconds / 60)}:${two(seconds % 60)}`;
}

export function moment(seconds, timeStyle = 'medium') {
  const date = new Date(seconds * 1000);
  if (Number.isNaN(date.getTime())) return String(seconds);
  const text = date.toLocaleString(undefined, {dateStyle: 'medium', timeStyle});
  return el('time', {datetime: date.toISOString(), title: `Unix time ${seconds}`}, text);
}

export const notice = (title, ...text) =>
  el('section.card.notice', {}, el('h1', {}, title), el('p', {}, text));
