// Games in progress, results and false claims: everyone's, or one player's.
import {linkTo, queryOf, remember, restoreScrolling} from './address.js';
import {el} from './dom.js';
import {chosenIn, drawFilters, filtersIn, isFiltered} from './filters.js';
import {List} from './list.js';
import {staleness, watch} from './live.js';
import {npub} from './nip19.js';
import {playerName, playerText} from './players.js';
import {claimRow, gameRow, runningCard} from './rows.js';
import {drawSoon, show} from './screen.js';
import {completed, flagHasFallen, isOpen} from './story.js';

const BOARDS_MAX = 24; // the daemon lets one socket watch so many
// Where the lists are stacked, a short first one keeps the second in reach.
const NARROW = matchMedia('(max-width: 820px)').matches;
const STEPS = {running: NARROW ? 2 : 4, results: NARROW ? 6 : 20, unclaimed: 4, notices: 6};

const hasEnded = story => story.start && (!isOpen(story) || flagHasFallen(story));

function drawRecord({rows}, settings) {
  if (!rows) return null;
  const {wins = 0, draws = 0, losses = 0, rank} = rows[0] || {};
  const count = (number, word) => el('span', {}, el('b', {}, String(number)), ` ${word}`);
  return el('p.record', {id: 'record'}, count(wins, 'won'), ' ', count(draws, 'drawn'), ' ',
    count(losses, 'lost'), ' ',
    rank && el('a', {href: linkTo('standings', chosenIn(settings))}, `Rank ${rank}`));
}

function drawIntro(player, record, settings) {
  if (!player) {
    return [el('h1', {}, 'Sanki games, checked'),
      el('p', {}, 'A player ends a game by claiming its result. Each claim here was replayed ' +
        'from the signed moves. Open one to see why it stands or falls.')];
  }
  return [el('h1', {}, playerName(player)), el('p.key.whole', {}, npub(player)),
    drawRecord(record, settings),
    el('p', {}, el('a', {href: `pgn${queryOf({player})}`, download: `${npub(player)}.pgn`},
      'Download all games as PGN'))];
}

export function showGames(player, settings, signal) {
  const filters = {...filtersIn(settings), player};
  const open = (id, path, query) =>
    new List(path, query, {size: settings[id], step: STEPS[id]}, signal);
  const lists = {
    running: open('running', 'games', {...filters, state: 'running'}),
    results: open('results', 'games', {...filters, state: 'concluded'}),
    unclaimed: open('unclaimed', 'games', {...filters, state: 'ended'}),
    // Claims have no variant or cadence of their own to be chosen by.
    ...!isFiltered(settings) && {notices: open('notices', 'claims', {signer: player})},
  };
  const record = player && new List('standings', filters, {step: 1}, signal);
  const stories = new Map();
  let restored = false;

  const section = (id, title, empty, row) => el('section.card', {id}, el('h2', {}, title),
    el(id === 'running' ? 'ol.boards' : 'ol.rows', {}, (lists[id].rows || []).map(row)),
    lists[id].drawFoot(id, empty, size => remember(Object.assign(settings, {[id]: size}))));

  function drawn() {
    const ids = (lists.running.rows || []).slice(0, BOARDS_MAX).map(game => game.session);
    for (const id of stories.keys()) if (!ids.includes(id)) stories.delete(id);
    watch(ids, (id, story) => {
      stories.set(id, completed(story));
      drawSoon();
    });
    if ([...stories.values()].some(hasEnded)) {
      for (const list of Object.values(lists)) list.expectChange();
    }
    if (restored || !Object.values(lists).every(list => list.answered)) return;
    restored = true;
    restoreScrolling();
  }

  const stale = () => staleness() && staleness().why;
  const row = game => gameRow(game, player);
  show(() => ({
    title: player ? playerText(player) : 'Games',
    drawn,
    body: [
      el('div.intro', {}, drawIntro(player, record, settings)),
      drawFilters(player ? npub(player) : '', settings),
      stale() && el('p.warning', {role: 'alert'}, `${stale()} These lists may be out of date.`),
      section('running', 'Playing now', 'No game is in progress.',
        game => runningCard(game, stories.get(game.session), player)),
      el('div.lists', {},
        section('results', 'Results', 'No results yet.', row),
        el('div.aside', {},
          lists.notices && section('notices', `Invalid claims${player ? ' by this player' : ''}`,
            'No invalid claims.', claimRow),
          section('unclaimed', 'Over, but not claimed', 'No game is waiting for a claim.', row))),
    ],
  }));
}
