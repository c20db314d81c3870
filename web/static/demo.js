import { isCovered, stateOf } from './board.js'
import { PlayableBoard } from './playable.js'
import { branchesOf, demoTime, earlierPost, firstLine, gistOf, livePost, reply } from './posts.js'
import { $, api, counted, el, fill, quiet, say, scoreRows, showForecast } from './shared.js'

const DOUBLE_CLICK_MS = 600
const FIRST_HINT = 'Tap a hidden cell to call it, then end the turn. A number counts the mines that touch it.'

const board = new PlayableBoard($('live-board'), tapCell)
let feed // the latest from the server
let replyingUnder = '' // the key of the answer that the composer replies to, if not the board
let sending = null // the text of a reply on its way, which a second press must not repeat
let queue = Promise.resolve() // actions run in the order made, however fast the taps come

// Resolves to whether it was done. An action names the board that was showing when it was made.
function act(action, details = {}) {
  const body = { ...details, live: feed?.live }
  queue = queue.then(() => api(action, body)).then((fresh) => {
    show(fresh, action === 'reply' && !fresh.stale)
    return !fresh.stale
  }).catch(fail)
  return queue
}

function fail(error) {
  if (feed) show(feed)
  tell(error.message, 'refused')
  return false
}

function tell(message, tone = '') {
  $('news').className = tone
  say('news', message)
}

function tapCell({ node, name, symbol }, tool = $('taps').querySelector(':checked').value) {
  if (!feed.playing) return tell('This board is over. Start the next one.')
  if (!isCovered(symbol)) return tell(`${name} is ${stateOf(symbol)}. Choose a hidden cell.`)
  node.classList.add('pending')
  act('tap', { tool, cell: name })
}

// Drawing

function show(fresh, replied = false) {
  if (fresh.live !== feed?.live) replyUnder('')
  feed = fresh
  const live = feed.posts.find((post) => post.key === feed.live)
  const crowd = branchesOf(live).filter(([first]) => first.who === 'crowd').flat()
  board.play(live, feed)
  tell(...news(live, replied))
  fill('live-text', live.key, () => livePost(live))
  showForecast(feed.forecast, feed.tally)
  fill('exchanges', feed.exchanges, (exchanges) => exchanges.map(exchange))
  fill('live-replies', crowd, crowdReplies)
  fill('scores', feed.scores, scoreRows)
  fill('flag-scores', feed.flagScores, scoreRows)
  fill('you', [feed.you, feed.hand?.bets], standing)
  say('voice-faults', feed.voiceFaults.map((fault) => fault.replace(/^.*?(?=voice\.toml)/, '')).join('. '))
  const [cause, ...trace] = feed.behaviorFault.split('\n')
  $('behavior-fault').hidden = !cause
  say('behavior-cause', cause)
  say('behavior-trace', trace.join('\n'))
  $('see-picture').hidden = !feed.exchanges[0]?.at(-1).alt
  for (const button of $('modes').querySelectorAll('[value^=own]')) button.hidden = !feed.behavior
  say('date', demoTime(feed.now))
  fill('feed', feed.posts.filter((post) => post !== live), (posts) => posts.map(earlierPost))
  $('outlook').hidden = !feed.playing
  $('earlier').hidden = feed.posts.length === 1
  $('end-turn').textContent = feed.playing ? 'End turn' : 'Next board'
  $('finish').ariaDisabled = !feed.playing || null // a disabled button would lose the focus
  press('modes', feed.mode)
  press('crowds', feed.crowd)
}

// The visitor's points, and whatever limits their moves.
function standing([{ movePoints, flagPoints, benched, benchTurns, cautioned }, bets]) {
  const bench = benchTurns === null ? 'the rest of this board' : counted(benchTurns, 'more turn')
  return [
    benched && el('b', { className: 'bad' }, `Benched for ${bench}. You can still flag. `),
    cautioned && el('b', { className: 'bad' }, 'Cautioned: your move is played only if it is among the safest. '),
    `You: ${counted(movePoints, 'move point')}, ${counted(flagPoints, 'flag point')}`,
    bets > 0 && `, ${counted(bets, 'bet')}`,
  ]
}

// The line under the board, which on a phone is all that is in sight: a message and its tone.
function news(live, replied) {
  const latest = feed.exchanges[0]?.at(-1)
  if (latest?.who === 'you' && (replied || !feed.notice)) {
    const rulings = latest.rulings.map(({ asked, outcome }) => `${asked}: ${outcome}.`)
    const refused = latest.rulings.some(({ effect }) => effect === 'refused')
    const outlook = feed.tally.length ? `${feed.forecast.headline}.` : ''
    return [[...rulings, feed.notice || outlook].join(' '), refused ? 'refused' : '']
  }
  if (feed.notice) return [feed.notice, feed.stale ? 'refused' : '']
  if (feed.waiting && !replied) return [feed.waiting]
  if (latest && (feed.playing || !latest.embed)) return [gistOf(latest), 'bot']
  return feed.turn || feed.posts.length > 1 ? [firstLine(live), 'bot'] : [FIRST_HINT]
}

// One branch of the visitor's talk with the bot. An answer that ends it can be replied to.
function exchange(posts) {
  const shown = posts.map((post, at) => {
    const answerable = post.who === 'bot' && at === posts.length - 1
    return reply({ ...post, depth: at }, answerable && answerButtons(post.key, post.asks))
  })
  return el('div', { className: 'exchange' }, ...shown)
}

function answerButtons(key, asks) {
  const answer = async (text) => {
    await act('reply', { text, under: key })
    $('exchanges').focus({ preventScroll: true })
    revealNewest()
  }
  const word = (text) => asks && el('button', { onclick: () => answer(text) }, text)
  const write = () => {
    replyUnder(key)
    $('reply').focus()
  }
  return el('div', { className: 'choices small' }, word('yes'), word('no'), el('button', { onclick: write }, 'Reply here'))
}

// On a phone, the bot's answer and its buttons would otherwise be below the fold.
function revealNewest() {
  $('exchanges').firstChild?.lastChild.scrollIntoView({ block: 'nearest' })
}

function crowdReplies(posts) {
  if (posts.length) return posts.map((post) => reply(post))
  return quiet('The crowd replies once you have moved, so as not to spoil the puzzle.')
}

function replyUnder(key) {
  replyingUnder = key
  $('under').hidden = !key
}

function press(group, value) {
  for (const button of $(group).querySelectorAll('button')) button.ariaPressed = button.value === value
}

// Controls

// Run a button's job once for a double click or a held key, and not again until it is done.
function oncePerPress(id, job) {
  const button = $(id)
  button.onkeydown = (event) => {
    if (event.repeat && event.key === 'Enter') event.preventDefault()
  }
  button.onclick = async () => {
    if (button.ariaDisabled) return
    button.ariaDisabled = true
    await Promise.all([job(), new Promise((done) => setTimeout(done, DOUBLE_CLICK_MS))])
    button.ariaDisabled = (id === 'finish' && !feed.playing) || null
  }
}

async function actInSight(action, details) {
  $('game').scrollIntoView({ block: 'nearest' })
  await act(action, details)
  window.scrollTo({ top: 0 })
}

async function postStandings() {
  if (!(await act('standings')) || feed.notice) return $('news').scrollIntoView({ block: 'nearest' })
  const post = $(`post-${feed.posts[0].key}`)
  post.focus({ preventScroll: true })
  post.scrollIntoView()
}

function chooseMode(button) {
  const start = () => actInSight('new-board', { mode: button.value })
  if (!feed.playing) return start()
  if (button.value === feed.mode) return
  say('confirm-title', `Start a new board: ${button.querySelector('b').textContent}?`)
  $('confirm-start').onclick = start
  $('confirm').showModal()
}

// A reply that was not sent stays in the composer.
async function send(text) {
  if (sending === text) return
  sending = text
  const sent = await act('reply', { text, under: replyingUnder })
  sending = null
  if (!sent) return say('error', $('news').textContent)
  say('error', '')
  if ($('reply').value === text) $('reply').value = ''
  replyUnder('')
  revealNewest()
}

// The second click of a double click does nothing, whatever has come under the pointer by then.
document.addEventListener('click', (event) => {
  if (event.detail !== 2 || !event.target.closest('button, .cell')) return
  event.preventDefault()
  event.stopPropagation()
}, { capture: true })

$('composer').onsubmit = (event) => {
  event.preventDefault()
  if ($('reply').value) send($('reply').value)
}
$('to-board').onclick = () => {
  replyUnder('')
  $('reply').focus()
}
for (const button of $('commands').querySelectorAll('button')) button.onclick = () => send(button.value)
for (const button of $('modes').children) button.onclick = () => chooseMode(button)
for (const button of $('crowds').children) button.onclick = () => act('crowd', { crowd: button.value })
oncePerPress('end-turn', () => act('end-turn'))
oncePerPress('tomorrow', () => actInSight('tomorrow'))
oncePerPress('finish', async () => {
  tell('The crowd is playing…')
  await actInSight('finish')
  $('end-turn').focus({ preventScroll: true })
})
oncePerPress('standings', postStandings)
queue = api('feed').then(show).catch(fail)
