// Text only ever reaches a page through el(), as text nodes, so nothing a player writes is markup.
export function el(tag, props = {}, ...children) {
  const node = Object.assign(document.createElement(tag), props)
  node.append(...children.filter((child) => child || child === 0))
  return node
}

export const $ = (id) => document.getElementById(id)

export async function api(path, body) {
  const post = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) }
  const response = await fetch(`/api/${path}`, body ? post : {}).catch(() => {
    throw new Error('The server has stopped. Start it again, then reload this page.')
  })
  const answer = await response.json().catch(() => ({}))
  if (!response.ok) throw new Error(answer.error || `The server answered ${response.status}.`)
  return answer
}

export const isCovered = (symbol) => '?FC!'.includes(symbol)

// A board's picture with one element laid over each cell. makeCell(name, symbol, index) builds it.
export function boardWithOverlay(src, alt, { grid, box, width, height }, makeCell) {
  const overlay = el('div', { className: 'overlay' })
  const [left, top, across, down] = box.map((share) => `${share * 100}%`)
  Object.assign(overlay.style, {
    left, top, width: across, height: down,
    grid: `repeat(${grid.length}, minmax(0, 1fr)) / repeat(${grid[0].length}, minmax(0, 1fr))`,
  })
  grid.forEach((symbols, row) => [...symbols].forEach((symbol, col) => {
    const name = String.fromCharCode(65 + row) + (col + 1)
    overlay.append(makeCell(name, symbol, row * symbols.length + col) || el('span'))
  }))
  return el('div', { className: 'board' }, el('img', { src, alt, width, height }), overlay)
}

export function scoreRows(rows) {
  if (!rows.length) return el('p', { className: 'quiet' }, 'No points yet.')
  const row = ([name, points]) => el('li', {}, el('span', {}, name), el('b', {}, points))
  return el('ol', { className: 'scores' }, ...rows.map(row))
}
