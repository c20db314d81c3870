// A board's picture, with one element laid over each cell.
import { el } from './shared.js'

const STATES = { '?': 'hidden', F: 'flagged', C: 'checked', '!': 'warned: a mine', '*': 'a mine', 0: 'open, blank' }
const FIRST_ROW = 'A'.charCodeAt(0)

export const isCovered = (symbol) => '?FC!'.includes(symbol)

export const stateOf = (symbol) => STATES[symbol] ?? `open, shows ${symbol}`

// A pennant or a check, drawn small enough to share a cell.
export function markOf(symbol) {
  if (symbol === 'F') return el('i', { className: 'pennant' })
  return symbol === 'C' ? el('i', { className: 'check' }, '?') : null
}

// A called cell: its count of votes along the top, clear of its name or mark beneath.
export const badge = (votes) => el('span', { className: 'badge' }, votes)

export const nameLabel = (name) => el('i', { className: 'label' }, name)

export class Board {
  cells = [] // of { node, name, row, col }, kept from turn to turn so that the focus stays put
  #size = ''

  constructor(host) {
    this.host = host
    this.image = el('img', { alt: '' })
    this.overlay = el('div', { className: 'overlay' })
    host.classList.add('board')
    host.append(this.image, this.overlay)
  }

  // The geometry is the server's: the grid, its box as shares of the picture, and its colours.
  show(src, alt, { grid, box, width, height, colours }) {
    if (this.image.getAttribute('src') !== src) Object.assign(this.image, { src, alt, width, height })
    const [left, top, across, down] = box.map((share) => `${share * 100}%`)
    Object.assign(this.overlay.style, { left, top, width: across, height: down })
    this.host.style.setProperty('--shape', width / height)
    this.host.style.setProperty('--cols', grid[0].length)
    for (const [name, colour] of Object.entries(colours)) this.host.style.setProperty(`--${name}`, colour)
    this.#layOut(grid.length, grid[0].length)
  }

  #layOut(rows, cols) {
    if (this.#size === `${rows}x${cols}`) return
    this.#size = `${rows}x${cols}`
    this.cells = []
    this.overlay.replaceChildren()
    for (let row = 0; row < rows; row++) {
      const line = this.overlay.appendChild(el('div', { className: 'line' }))
      for (let col = 0; col < cols; col++) {
        const name = String.fromCharCode(FIRST_ROW + row) + (col + 1)
        const node = line.appendChild(el('div', { id: `cell-${name}`, className: 'cell' }))
        this.cells.push({ node, name, row, col })
      }
    }
  }
}
