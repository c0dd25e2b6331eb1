// The choice of variant, cadence and dates that narrows games and standings.
import {linkTo} from './address.js';
import {el} from './dom.js';
import {words} from './words.js';

const CHOICES = {
  variant: ['chess', 'ogi', 'xiongqi'],
  cadence: ['blitz', 'rapid', 'byoyomi', 'correspondence'],
};

export const chosenIn = ({variant, cadence, since, until}) => ({variant, cadence, since, until});
export const isFiltered = settings => Object.values(chosenIn(settings)).some(Boolean);

// For the daemon. Days are the viewer's, like the times in the lists.
export function filtersIn(settings) {
  const second = (day, time) => day && Math.max(new Date(`${day}T${time}`).getTime() / 1000, 0);
  return {
    ...chosenIn(settings),
    since: second(settings.since, '00:00:00'),
    until: second(settings.until, '23:59:59'),
  };
}

// `page` is the name in the address.
export function drawFilters(page, settings) {
  const onchange = ({target}) =>
    location.replace(linkTo(page, {...chosenIn(settings), [target.id]: target.value}));
  const select = (id, label) => el('label', {}, label, el('select', {id, onchange},
    el('option', {value: ''}, 'any'),
    CHOICES[id].map(value =>
      el('option', {value, selected: settings[id] === value}, words(value)))));
  const day = (id, label) => el('label', {}, label,
    el('input', {id, type: 'date', value: settings[id], onchange}));
  return el('div.filters', {id: 'filters', role: 'group', 'aria-label': 'Filters'},
    select('variant', 'Variant'), select('cadence', 'Cadence'), day('since', 'From'),
    day('until', 'To'), isFiltered(settings) && el('a', {href: linkTo(page)}, 'Clear'));
}
