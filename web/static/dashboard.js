import { Board, badge, isCovered, markOf, nameLabel } from './board.js'
import { cohortTable, lineChart } from './charts.js'
import { loadHealth } from './health.js'
import { offerReplays } from './replay.js'
import { $, api, el, fill, localTime, quiet, rulingList, say, scoreRows, showForecast } from './shared.js'

const REPLIES_A_PAGE = 200
const LINES_SHOWN_AT_ONCE = 10 // a longer list in the report starts folded

const board = new Board($('board'))
let live, odds, votes
let repliesWanted = REPLIES_A_PAGE

const link = (href, text) => el('a', { href, target: '_blank', rel: 'noreferrer' }, text)

// The board

// Never rounded to 0 or 100, which would read as a proof.
function percent(risk) {
  if (risk === 0 || risk === 1) return risk * 100
  return Math.min(99, Math.max(1, Math.round(risk * 100)))
}

// Blue for safe, then yellow to orange, which colour-blind readers can tell apart.
const heatColour = (risk) => (risk ? `hsl(${48 - 30 * risk} 100% ${88 - 24 * risk}%)` : '#8fd0ff')

function drawBoard() {
  if (!live) return
  board.show(live.picture, live.alt, live.board)
  const backers = Object.fromEntries(votes?.tally ?? [])
  board.cells.forEach(({ node, name, row, col }, index) => {
    const symbol = live.board.grid[row][col]
    const heated = Boolean(odds) && isCovered(symbol) && symbol !== '!' // a warning says it all
    const called = name in backers
    const figure = heated && el('span', { className: 'odds' }, percent(odds.odds[index]))
    node.title = name
    node.classList.toggle('heat', heated)
    node.classList.toggle('redrawn', called && !heated)
    node.classList.toggle('chosen', Boolean(votes?.forecast.cells.includes(name)))
    node.style.background = heated ? heatColour(odds.odds[index]) : ''
    node.replaceChildren(...[called && badge(backers[name]), figure, heated ? markOf(symbol) : called && (markOf(symbol) ?? nameLabel(name))].filter(Boolean))
  })
  say('odds-note', odds && `Chance of a mine, in percent${odds.exact ? '' : ' (estimated)'}. A blue bar counts votes.`)
}

async function loadBoard() {
  const fresh = await api('board')
  odds = $('heat').checked && fresh.playing ? await api('odds') : null
  const moved = live?.picture !== fresh.picture
  live = fresh
  if (moved) {
    forgetVotes()
    refresh(loadVotes, forgetVotes)
    refreshThePast()
  }
  say('title', live.title)
  say('played', live.text)
  say('error', '')
  $('live').hidden = false
  $('heat-switch').hidden = !live.playing
  drawBoard()
}

function forgetBoard({ message }) {
  if (live) refreshThePast()
  live = null
  $('live').hidden = true
  say('error', message[0].toUpperCase() + message.slice(1))
}

// The turn

async function loadVotes() {
  const asked = live?.picture
  const fresh = await api(`votes?replies=${repliesWanted}`)
  if (asked !== live?.picture) return // a slow read, of a turn that has since been played
  votes = fresh
  const { replies, total } = votes
  const reply = ({ handle, url, text, rulings }) =>
    el('div', { className: 'reply' },
      el('p', { className: 'name' }, link(url, `@${handle}`)), el('p', { className: 'text' }, text), rulingList(rulings))
  $('turn-card').hidden = false
  if (votes.notice !== $('notice').textContent) {
    say('notice', votes.notice)
    loadHealth() // so that the verdict does not lag the notice
  }
  showForecast(votes.forecast, votes.tally)
  fill('caveats', votes.caveats, (caveats) => caveats.map(quiet))
  say('replies-title', `Replies, newest first (${replies.length < total ? `${replies.length} of ` : ''}${total})`)
  fill('replies', replies, () => (total ? replies.map(reply).reverse() : quiet('None yet.')))
  $('more').hidden = replies.length === total
  drawBoard()
}

function forgetVotes(error) {
  votes = null
  showForecast({ cells: [], headline: 'Reading the replies…', why: '' }, [])
  fill('caveats', null, () => [])
  fill('replies', null, () => [])
  say('replies-title', '')
  $('more').hidden = true
  $('turn-card').hidden = Boolean(error)
}

// The past

function showPast(shown) {
  for (const card of document.querySelectorAll('.past')) card.hidden = !shown
}

function forgetHistory() {
  showPast(false)
  offerReplays([])
}

async function loadHistory() {
  const history = await api('history')
  fill('cohorts', history.cohorts, cohortTable)
  fill('followers', history.followers, (points) => lineChart(points, { labelX: localTime }))
  fill('participation', history.participation, (points) =>
    lineChart(points, { labelX: (number) => `Board ${number}`, unit: '%', range: [0, 100] }))
  offerReplays(history.finished)
  showPast(true)
}

async function loadStandings() {
  const { tables, caveat } = await api('standings')
  const table = ([heading, rows]) => el('div', { className: 'stack' }, el('h2', {}, heading), scoreRows(rows))
  fill('standings', tables, () => tables.map(table))
  say('standings-caveat', caveat)
  $('standings-card').hidden = false
}

function forgetStandings() {
  $('standings-card').hidden = true
}

function reportList([heading, lines]) {
  if (!lines.length) return quiet(`${heading}: none`)
  const entry = ([when, text, url]) =>
    el('li', {}, url ? link(url, when) : el('span', { className: 'quiet' }, when), el('span', { className: 'text' }, text))
  return el('details', { open: lines.length <= LINES_SHOWN_AT_ONCE },
    el('summary', {}, `${heading}: ${lines.length}`),
    el('ul', {}, ...lines.map(entry)))
}

async function loadReport() {
  const { zone, notice, lists } = await api('report')
  say('report-zone', `Times in ${zone}`)
  say('report-notice', notice)
  fill('report', lists, () => lists.map(reportList))
  $('report-card').hidden = false
}

function forgetReport() {
  $('report-card').hidden = true
}

function refreshThePast() {
  refresh(loadHistory, forgetHistory)
  refresh(loadStandings, forgetStandings)
  refresh(loadReport, forgetReport)
}

// What cannot be loaded is taken off the page, so that nothing old passes for current.
const refresh = (load, forget) => load().catch(forget)

// Each part has its own loop, so a slow Bluesky never holds up the board.
async function keep(load, forget, seconds) {
  if (!document.hidden) await refresh(load, forget)
  setTimeout(keep, seconds * 1000, load, forget, seconds)
}

$('heat').onchange = () => refresh(loadBoard, forgetBoard)
$('more').onclick = () => {
  repliesWanted += REPLIES_A_PAGE
  $('replies').focus() // the button may be about to go
  refresh(loadVotes, forgetVotes)
}
document.onvisibilitychange = () => {
  if (!document.hidden) refreshThePast()
}
keep(loadHealth, console.error, 2)
keep(loadBoard, forgetBoard, 2)
keep(loadVotes, forgetVotes, 3)
keep(loadHistory, forgetHistory, 60)
keep(loadStandings, forgetStandings, 60)
keep(loadReport, forgetReport, 300) // it looks up each of its replies
