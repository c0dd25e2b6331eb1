// The players by points, from the results that stand.
import {remember, restoreScrolling} from './address.js';
import {el} from './dom.js';
import {chosenIn, drawFilters, filtersIn} from './filters.js';
import {List} from './list.js';
import {playerLink} from './players.js';
import {show} from './screen.js';

const STEP = 50;
const COLUMNS = [['wins', 'Won', 'W'], ['draws', 'Drawn', 'D'], ['losses', 'Lost', 'L'],
  ['points', 'Points', 'Pts']];

export function showStandings(settings, signal) {
  const list =
    new List('standings', filtersIn(settings), {size: settings.rows, step: STEP}, signal);
  const heading = ([, title, short]) => el('th', {scope: 'col'}, el('abbr', {title}, short));
  const row = player => el('tr', {'data-key': player.pubkey}, el('td', {}, String(player.rank)),
    el('th', {scope: 'row'}, playerLink(player.pubkey, chosenIn(settings))),
    COLUMNS.map(([member]) => el('td', {}, String(player[member]))));
  let restored = false;

  show(() => ({
    title: 'Standings',
    drawn() {
      if (list.answered && !restored) restoreScrolling();
      restored = list.answered;
    },
    body: [
      el('div.intro', {}, el('h1', {}, 'Standings'),
        el('p', {}, 'A win is one point and a draw is half. Only confirmed results count.')),
      drawFilters('standings', settings),
      el('section.card', {id: 'standings'},
        el('table', {},
          el('thead', {}, el('tr', {}, heading([null, 'Rank', '#']),
            el('th', {scope: 'col'}, 'Player'), COLUMNS.map(heading))),
          el('tbody', {}, (list.rows || []).map(row))),
        list.drawFoot('standings', 'No results yet.', rows => remember({...settings, rows}))),
    ],
  }));
}
