"""Faults put between a world's bot and its network."""

import httpx

from bot.tick import tick


class Meddler(httpx.BaseTransport):
    """`rule(method, request, forward)` answers in the network's place, unless it returns None."""

    def __init__(self, world, rule):
        self.network, self.rule, self.calls = world.network, rule, []
        world.transport = self
        world.restart()

    def handle_request(self, request):
        self.calls.append(request.url.path.rpartition(".")[2])
        return self.rule(self.calls[-1], request, self.forward) or self.forward(request)

    def forward(self, request):
        return self.network.handle_request(request)

    def stop(self):
        self.rule = lambda *_: None


def failing(methods, status=500, **response):
    return lambda method, *_: httpx.Response(status, **response) if method in methods else None


def run_for(world, seconds, step=60):
    for _ in range(seconds // step):
        world.clock.sleep(step)
        tick(world.bot)
