// Recent results and notices, everyone's or one player's, kept up to date.
import {el, put} from './dom.js';
import {npub} from './names.js';
import {emblem} from './pieces.js';
import {subscribe, tagValue, tags} from './relay.js';
import {SEATS, badge, capitalised, moment, sentence, shortKey, words} from './words.js';

// Where the lists are stacked, a short first one keeps the second in reach.
const PAGE_SIZE = matchMedia('(max-width: 820px)').matches ? 6 : 20;

function resultRow(event, judgement) {
  const status = tagValue(event, 's');
  const side = ([, pubkey], index) => {
    const [variant, share] = ['variant', 'result'].map(name => (tags(event, name)[index] || [])[2]);
    return el('span.side', {class: share === '100' && 'won'},
      variant ? emblem(variant, SEATS[index]) : null,
      el('span.key', {}, shortKey(pubkey)),
      el('span.muted', {}, variant ? words(variant) : ''),
      el('span.share', {}, share || '–'));
  };
  return el('a.row.result', {href: `#/${tagValue(event, 'd')}`},
    el('span', {}, tags(event, 'p').map(side)),
    el('span.ending', {},
      status === 'void' ? badge('unverifiable', 'withdrawn') : capitalised(words(status)),
      el('small', {}, moment(judgement.cutoff || event.created_at, 'short'))));
}

function noticeRow(event, judgement) {
  const retracted = tagValue(event, 'l') === 'retracted';
  return el('a.row', {href: `#/${judgement.conclusion}`},
    el('span.heading', {},
      retracted ? badge('unverifiable', 'retracted') : badge('invalid', judgement.reason),
      el('span.key', {}, shortKey(judgement.signer)),
      el('small', {}, moment(judgement.cutoff || event.created_at, 'short'))),
    el('span.message', {}, sentence(judgement.message)));
}

const RESULTS = {
  id: 'results', title: 'Validated results', empty: 'No results yet.', row: resultRow,
  key: event => tagValue(event, 'd'),
};

// A retraction takes its notice's place.
const NOTICES = {
  id: 'notices', title: 'Invalid claims', empty: 'No invalid claims.', row: noticeRow,
  key: event => tagValue(event, 'retracts') || event.id,
};

function liveList({id, title, empty, row, key}, filter, signal) {
  const rows = el('ol.rows');
  const foot = el('p.foot', {}, 'Loading…');
  const shown = []; // newest first, like `rows`
  let size = 0;
  let asking = new AbortController();
  signal.addEventListener('abort', () => asking.abort());

  function remove(index) {
    shown.splice(index, 1);
    rows.children[index].remove();
  }

  function add(event) {
    const old = shown.findIndex(other => key(other) === key(event));
    if (old >= 0) {
      if (shown[old].created_at >= event.created_at && tagValue(event, 'l') !== 'retracted') return;
      remove(old);
    }
    const older = shown.findIndex(other => other.created_at < event.created_at);
    const at = older < 0 ? shown.length : older;
    shown.splice(at, 0, event);
    rows.insertBefore(el('li', {}, row(event, JSON.parse(event.content))), rows.children[at]);
    if (shown.length > size) remove(size);
  }

  function ask() {
    asking.abort();
    asking = new AbortController();
    size += PAGE_SIZE;
    const more = el('button', {click: ask}, 'Show more');
    let count = 0;
    const drawFoot = () => {
      if (!more.isConnected) put(foot, count === 0 ? empty : count >= size && more);
    };
    subscribe([{...filter, limit: size}], asking.signal, event => {
      count++;
      add(event);
      drawFoot();
    }, drawFoot);
  }

  ask();
  return el('section.card', {id}, el('h2', {}, title), rows, foot);
}

export function showLists(main, player, signal) {
  const heading = player
    ? [el('h1', {}, 'Games of one player'), el('p.key.whole', {}, npub(player))]
    : [el('h1', {}, 'Sanki results, checked'),
      el('p', {}, 'A player ends a game by claiming its result. Each claim here was replayed ' +
        'from the signed moves. Open one to see why it stands or falls.')];
  const only = name => (player ? {[name]: [player]} : {});
  put(main, el('div.intro', {}, heading), el('div.lists', {},
    liveList(RESULTS, {kinds: [33425], ...only('#p')}, signal),
    liveList(NOTICES, {kinds: [1985], ...only('#P')}, signal)));
}
