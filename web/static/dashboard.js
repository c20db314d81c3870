import { $, api, boardWithOverlay, el, isCovered, scoreRows } from './shared.js'

let live, odds, tally = [], deadline, drawn, replay = []

function say(id, message) {
  $(id).hidden = !message
  $(id).textContent = message || ''
}

function drawBoard() {
  const wanted = JSON.stringify([live?.picture, odds, tally])
  if (!live || wanted === drawn) return
  drawn = wanted
  const votes = Object.fromEntries(tally)
  const cell = (name, symbol, index) => {
    const node = el('span', { title: name })
    if (odds && isCovered(symbol)) {
      const risk = odds.odds[index]
      node.className = 'heat'
      // Blue to orange, which colour-blind readers can tell apart.
      node.style.background = risk ? `hsl(${48 - 36 * risk} 100% ${88 - 30 * risk}%)` : '#8fd0ff'
      node.append(risk % 1 ? String(Math.min(99, Math.max(1, Math.round(risk * 100)))) : String(risk * 100))
    }
    if (votes[name]) node.append(el('span', { className: 'badge' }, votes[name]))
    return node
  }
  $('board').replaceChildren(boardWithOverlay(live.picture, live.alt, live.board, cell))
  say('odds-note', odds && `Chance of a mine, in percent${odds.exact ? '' : ' (estimated)'}.`)
}

async function loadBoard() {
  const fresh = await api('board')
  odds = $('heat').checked && fresh.playing ? await api('odds') : null
  if (live && live.picture !== fresh.picture) loadHistory()
  live = fresh
  deadline = Date.now() + live.secondsLeft * 1000
  $('title').textContent = live.title
  $('played').textContent = live.text
  $('clock-label').textContent = live.playing ? 'Turn ends in' : 'Next board in'
  $('health').replaceChildren(...live.health.map(([ok, text]) =>
    el('p', { className: ok ? '' : 'bad' }, el('span', { className: ok ? 'good' : '' }, ok ? '✓ ' : '✗ '), text)))
  say('error', '')
  drawBoard()
  countDown()
}

async function loadVotes() {
  const votes = await api('votes')
  tally = votes.tally
  say('notice', votes.notice)
  $('tally').textContent = tally.map(([cell, count]) => `${cell}: ${count}`).join(' · ') || 'No moves yet.'
  $('replies').replaceChildren(...votes.replies.map(({ handle, text, reading, standing }) =>
    el('div', { className: 'reply' },
      el('span', { className: 'name' }, `@${handle}`), el('p', { className: 'text' }, text),
      el('p', { className: 'quiet' }, `Read as: ${reading}`, standing && ` (${standing})`))))
  drawBoard()
}

function svg(tag, attributes, ...children) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag)
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value)
  node.append(...children)
  return node
}

function chart(points, labelX, unit, range) {
  if (!points.length) return el('p', { className: 'quiet' }, 'Nothing to draw yet.')
  const values = points.map(([, y]) => y)
  const [low, high] = range || [Math.min(...values), Math.max(...values, Math.min(...values) + 1)]
  const [first, last] = [points[0][0], points.at(-1)[0]]
  const placed = points.map(([x, y]) => [48 + (342 * (x - first)) / (last - first || 1), 100 - (88 * (y - low)) / (high - low)])
  return svg('svg', { viewBox: '0 0 400 124', role: 'img', 'aria-label': `From ${values[0]}${unit} to ${values.at(-1)}${unit}` },
    ...[[12, high], [100, low]].flatMap(([y, value]) => [
      svg('line', { x1: 48, x2: 390, y1: y, y2: y }), svg('text', { x: 42, y: y + 4, 'text-anchor': 'end' }, value + unit)]),
    svg('text', { x: 48, y: 120 }, labelX(first)), svg('text', { x: 390, y: 120, 'text-anchor': 'end' }, labelX(last)),
    svg('path', { d: `M${placed.join('L')}` }),
    ...placed.slice(points.length > 60 ? -1 : 0).map(([cx, cy]) => svg('circle', { cx, cy, r: 3 })))
}

async function loadHistory() {
  const history = await api('history')
  $('standings').replaceChildren(...history.standings.map(([heading, rows]) => el('div', {}, el('h2', {}, heading), scoreRows(rows))))
  $('followers').replaceChildren(chart(history.followers, (at) => new Date(at * 1000).toLocaleDateString(), ''))
  $('participation').replaceChildren(chart(history.participation, (number) => `Board ${number}`, '%', [0, 100]))
  $('errors').replaceChildren(...history.errors.map((line) => el('p', { className: 'quiet text' }, line)))
  const picked = $('boards').value
  $('boards').replaceChildren(
    el('option', { value: '' }, history.finished.length ? 'Choose a board' : 'No finished board yet'),
    ...history.finished.map(([value, about]) => el('option', { value, selected: String(value) === picked }, `Board ${value}: ${about}`)))
}

function showReplayTurn() {
  const turn = replay[$('replay-turn').value]
  Object.assign($('replay-picture'), { src: turn.picture, alt: turn.alt })
  $('replay-text').textContent = turn.text
}

function countDown() {
  if (!deadline) return
  const left = Math.max(0, Math.round((deadline - Date.now()) / 1000))
  $('clock').textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, '0')}`
}

// Each part has its own loop, so a slow Bluesky never holds up the board.
async function keep(load, seconds) {
  if (!document.hidden) await load().catch((error) => say('error', error.message))
  setTimeout(keep, seconds * 1000, load, seconds)
}

$('heat').onchange = loadBoard
$('replay-turn').oninput = showReplayTurn
$('boards').onchange = async () => {
  replay = $('boards').value ? (await api(`replay/${$('boards').value}`)).turns : []
  $('replay').hidden = !replay.length
  Object.assign($('replay-turn'), { max: replay.length - 1, value: 0 })
  if (replay.length) showReplayTurn()
}
document.onvisibilitychange = () => document.hidden || loadHistory()
keep(loadBoard, 2)
keep(loadVotes, 3)
keep(loadHistory, 60)
setInterval(countDown, 1000)
