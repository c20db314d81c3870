import { $, api, boardWithOverlay, el, isCovered, scoreRows } from './shared.js'

let tap = ''
let queue = Promise.resolve() // actions run in the order made, however fast the taps come

function act(action, body) {
  queue = queue.then(() => api(action, body)).then(show).then(() => true, (error) => {
    $('error').hidden = false
    $('error').textContent = error.message
    return false
  })
  return queue
}

const text = ({ pieces }) =>
  el('p', { className: 'text' }, ...pieces.map((piece, at) => (at % 2 ? el('span', { className: 'facet' }, piece) : piece)))

const author = ({ who, handle }) => el('span', { className: `name ${who}` }, `@${handle}`)

const reply = (post) =>
  el('div', { className: post.depth ? 'reply nested' : 'reply' },
    author(post), text(post), post.read && el('p', { className: 'quiet' }, `Read as: ${post.read}`))

const earlier = (post) =>
  el('article', { className: 'card post' },
    author(post), text(post),
    post.alt && el('img', { src: `/picture/${post.key}.png`, alt: post.alt }),
    post.alt && el('details', {}, el('summary', {}, 'Alt text'), el('p', { className: 'text quiet' }, post.alt)),
    ...post.replies.map(reply))

function press(group, value) {
  for (const button of $(group).children) button.setAttribute('aria-pressed', button.value === value)
}

function show(feed) {
  const live = feed.posts.find((post) => post.key === feed.live)
  const cell = (name, symbol) => {
    if (!feed.playing || !isCovered(symbol)) return null
    const send = (verb) => {
      const undo = symbol === { flag: 'F', check: 'C' }[verb] ? 'un' : ''
      act('reply', { text: `${undo}${verb} ${name}`.trim() })
    }
    return el('button', {
      ariaLabel: name, id: `cell-${name}`, className: name === feed.chosen ? 'chosen' : '',
      onclick: () => send(tap),
      oncontextmenu: (event) => { event.preventDefault(); send('flag') },
    })
  }
  const focused = document.activeElement.id
  $('error').hidden = !feed.standing.startsWith('refused')
  $('error').textContent = `That will be ${feed.standing}.`
  if ($('live-text').dataset.key !== live.key) $('live-text').replaceChildren(author(live), text(live))
  $('live-text').dataset.key = live.key
  $('live-board').replaceChildren(boardWithOverlay(`/picture/${live.key}.png`, live.alt, feed.board, cell))
  const hint = feed.playing ? 'Your move first, then the crowd replies. You can also try "help" or "stats".' : 'This board is over.'
  $('live-replies').replaceChildren(...(live.replies.length ? live.replies.map(reply) : [el('p', { className: 'quiet' }, hint)]))
  $('end-turn').textContent = feed.playing ? 'End the turn' : 'Start the next board'
  $('answer-card').hidden = !feed.answer
  $('answer').replaceChildren(...(feed.answer ? [el('p', { className: 'quiet text' }, `You wrote: ${feed.answer.to}`), text(feed.answer)] : []))
  $('scores').replaceChildren(scoreRows(feed.scores))
  $('standings').hidden = !feed.scores.length
  $('feed').replaceChildren(...feed.posts.filter((post) => post !== live).map(earlier))
  press('modes', feed.mode)
  if (focused) $(focused)?.focus({ preventScroll: true })
}

$('composer').onsubmit = async (event) => {
  event.preventDefault()
  if (await act('reply', { text: $('reply').value })) $('reply').value = ''
}
$('end-turn').onclick = () => act('end-turn', {})
$('standings').onclick = () => act('standings', {})
for (const button of $('modes').children) button.onclick = () => act('new-board', { mode: button.value })
for (const button of $('taps').children) button.onclick = () => press('taps', (tap = button.value))
act('feed')
