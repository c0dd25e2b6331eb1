// How codes, times and ids are shown.
import {linkTo} from './address.js';
import {el} from './dom.js';

export const SEATS = ['first', 'second'];
export const opponent = seat => (seat === 'first' ? 'second' : 'first');

const WORDS = new Map(Object.entries({
  ogi: 'ōgi',
  byoyomi: 'byōyomi',
  nomove: 'no move',
  insufficient: 'insufficient material',
  movelimit: 'move limit',
  movecap: 'move cap',
  agreement: 'agreed draw',
}));

export const words = code => WORDS.get(code) || code.replace(/_/g, ' ');
export const capitalised = text => text.charAt(0).toUpperCase() + text.slice(1);
export const sentence = text => capitalised(text) + (text.endsWith('.') ? '' : '.');
export const shortId = id => `${id.slice(0, 8)}…${id.slice(-6)}`;
export const score = result => `${result.first}–${result.second}`;
export const facts = (...each) => each.filter(Boolean).join(' · ');
export const badge = (tone, text) => el('span.badge', {'data-tone': tone}, words(text));

export function winner({first, second}) {
  if (first === second) return 'draw';
  return first > second ? 'first wins' : 'second wins';
}

export const moveNumber = ({step, seat}) => `${step}${seat === 'first' ? '.' : '…'}`;
export const moveName = move => `${moveNumber(move)} ${move.notation}`;

// A sentence of the daemon's, with each id in it as a link.
export const linked = message => sentence(message).split(/\b([0-9a-f]{64})\b/i).map((part, at) =>
  (at % 2 === 0 ? part : el('a.key', {href: linkTo(part.toLowerCase())}, shortId(part))));

export function duration(seconds) {
  const two = number => String(Math.floor(number)).padStart(2, '0');
  const [days, hours] = [Math.floor(seconds / 86400), Math.floor(seconds / 3600)];
  if (days > 0) return `${days}d ${hours % 24}h`;
  if (hours > 0) return `${hours}:${two(seconds / 60 % 60)}:${two(seconds % 60)}`;
  return `${Math.floor(seconds / 60)}:${two(seconds % 60)}`;
}

function period({duration: seconds, increment, plies}) {
  if (seconds === 0 && plies === 1) return `${duration(increment)} a move`;
  return duration(seconds) + (increment ? ` + ${increment} s` : '') +
    (plies ? ` for ${plies} ${plies === 1 ? 'move' : 'moves'}` : '');
}

export const timeControl = periods => periods.map(period).join(', then ');

const FORMATS = {
  full: new Intl.DateTimeFormat(undefined, {dateStyle: 'medium', timeStyle: 'medium'}),
  short: new Intl.DateTimeFormat(undefined, {dateStyle: 'medium', timeStyle: 'short'}),
  clock: new Intl.DateTimeFormat(undefined, {timeStyle: 'medium'}),
};

// In the viewer's time zone.
export function moment(seconds, format = 'full') {
  const date = new Date(seconds * 1000);
  if (Number.isNaN(date.getTime())) return 'in the far future';
  return el('time', {datetime: date.toISOString(), title: date.toUTCString()},
    FORMATS[format].format(date));
}

export const notice = (title, ...text) =>
  el('section.card.notice', {}, el('h1', {}, title), el('p', {}, text));

// A view that has nothing but a notice.
export const noticeView = (title, ...text) => ({title, body: notice(title, text)});
