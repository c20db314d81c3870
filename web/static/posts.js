// Posts and replies, as a follower's app shows them.
import { counted, el, rulingList } from './shared.js'

export const firstLine = (post) => post.pieces.join('').split('\n')[0]

// An answer without its link and hashtag, which come last.
export const gistOf = (answer) => answer.pieces[0].trim().replaceAll('\n', ' ')

// The demo's days are those of UTC, wherever its visitor is.
export const demoTime = (at) =>
  new Date(at * 1000).toLocaleString([], { timeZone: 'UTC', weekday: 'short', month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' })

function body({ pieces }) {
  const gap = () => el('span', { className: 'gap' })
  const paragraphs = (text) => text.split('\n\n').flatMap((words, at) => (at ? [gap(), words] : [words]))
  const piece = (text, at) => (at % 2 ? el('span', { className: 'facet' }, text) : paragraphs(text))
  return el('p', { className: 'text' }, ...pieces.flatMap(piece))
}

const author = ({ who, handle }, ...extras) => el('p', { className: `name ${who}` }, `@${handle}`, ...extras)

const datedAuthor = (post) => author(post, el('time', { className: 'quiet' }, ` · ${demoTime(post.at)}`))

const picture = ({ key, alt, size }) => el('img', { src: `/picture/${key}.png`, alt, ...size, loading: 'lazy' })

const folded = (summary, ...content) => el('details', {}, el('summary', {}, summary), ...content)

const altText = ({ alt }) => alt && folded('Alt text', el('p', { className: 'text quiet' }, alt))

function embedded(post) {
  const words = el('div', {}, author(post), el('p', { className: 'text' }, firstLine(post)))
  return el('div', { className: 'embed' }, picture({ ...post, alt: 'The board of the embedded post' }), words)
}

export function reply(post, ...extras) {
  return el('div', { className: `reply ${post.who}${post.depth ? ' nested' : ''}` },
    author(post),
    body(post),
    post.alt && picture(post),
    altText(post),
    post.embed && embedded(post.embed),
    post.rulings?.length > 0 && rulingList(post.rulings),
    ...extras)
}

// A thread's replies in branches, each a reply to the post itself with all that is under it.
export function branchesOf({ replies }) {
  const branches = []
  for (const post of replies) {
    if (post.depth) branches.at(-1).push(post)
    else branches.push([post])
  }
  return branches
}

const plainReplies = (posts) => posts.map((post) => reply(post))

// The bot's own replies under a post: thanks, a welcome, or what was provable.
const followUps = (post) => branchesOf(post).filter(([first]) => first.who === 'bot').flat()

// The live post. Its picture and its players' replies have their own places on the page.
export const livePost = (post) => [datedAuthor(post), body(post), altText(post), ...plainReplies(followUps(post))]

export function earlierPost(post) {
  const others = branchesOf(post).filter(([first]) => first.who !== 'bot').flat()
  return el('article', { className: 'card post', id: `post-${post.key}`, tabIndex: -1 },
    datedAuthor(post),
    body(post),
    post.alt && picture(post),
    altText(post),
    ...plainReplies(followUps(post)),
    others.length > 0 && folded(counted(others.length, 'reply', 'replies'), ...plainReplies(others)))
}
