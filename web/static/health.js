// The findings, and the countdown, which runs only while the server says that it is true.
import { $, api, counted, el, fill, say } from './shared.js'

let deadline = null // in milliseconds

const unreachable = (text) => ({
  ok: false,
  findings: [{ ok: false, text }],
  clock: { label: 'No news', secondsLeft: null },
  errors: { count: 0, latest: [] },
})

export async function loadHealth() {
  const { ok, findings, clock, dry, errors } = await api('health').catch((error) => unreachable(error.message))
  // Beside a fault, a fact is only a fact: ticks are for when all is well.
  const item = (finding) => el('li', { className: ok ? 'well' : finding.ok ? 'fact' : 'fault' }, finding.text)
  const faultsFirst = [...findings.filter((finding) => !finding.ok), ...findings.filter((finding) => finding.ok)]
  fill('health', faultsFirst, () => faultsFirst.map(item))
  say('verdict', ok ? 'All is well' : 'Needs attention')
  document.body.classList.toggle('unwell', !ok)
  $('dry').hidden = !dry

  $('errors').hidden = !errors.count
  say('errors-count', `${counted(errors.count, 'error')} logged in the last 24 hours`)
  fill('errors-latest', errors.latest, (lines) => lines.map((line) => el('p', { className: 'quiet text' }, line)))

  deadline = clock.secondsLeft === null ? null : Date.now() + clock.secondsLeft * 1000
  say('clock-label', clock.label)
  $('timer').className = deadline ? 'running' : ''
  countDown()
}

function countDown() {
  if (deadline === null) return say('clock', '')
  const left = Math.max(0, Math.round((deadline - Date.now()) / 1000))
  say('clock', `${Math.floor(left / 60)}:${String(left % 60).padStart(2, '0')}`)
}

setInterval(countDown, 1000)
