"""A world's bot, ticked as the daemon ticks it, with its verdict."""

import httpx

from service.daemon import first_beat
from service.health import checks, findings
from service.supervised_tick import supervised_tick
from support.meddling import Meddler

MINUTE, HOUR = 60, 3600


class Daemon:
    def __init__(self, world):
        self.world, self.settings = world, world.bot.settings
        self.meddler = Meddler(world, lambda *_: None)
        self.restart()

    def restart(self):
        self.world.restart()
        self.beat = first_beat(self.settings, "", self.world.clock.time)
        self.tick()

    def tick(self):
        self.beat = supervised_tick(self.world.bot, self.beat)

    def run_for(self, seconds, step=MINUTE):
        for _ in range(seconds // step):
            self.world.clock.sleep(step)
            self.tick()

    def fail(self, prefix=""):
        self.meddler.rule = lambda _, request, __: (
            httpx.Response(502) if prefix in request.url.path else None
        )

    def complaints(self):
        """As another process sees them."""
        found = checks.gather(self.settings, self.world.clock.time)
        return "\n".join(finding.text for finding in found if not finding.ok)

    def alarm(self):
        return findings.alarm(checks.gather(self.settings, self.world.clock.time, self.beat))
