"""Takes docs/console.png, of simulated performers in a simulated room: python -m tools.console_picture"""

import io
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from PIL import Image

from kinact.daemon.config import Config, ConsoleConfig
from kinact.daemon.launch import launch
from kinact.drivers.replay import Replay
from kinact.drivers.simulator.performer import Performance
from tests.daemon.console.browser import chromium
from tests.support import free_port

SCRIPT = ("swipe_left", "clap", "throw", "swipe_right", "push", "wave")
LAST_ACTION = "() => document.querySelectorAll('.person h3 .name')[1]?.textContent === 'wave'"


def photograph(url, replay):
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 820}, bypass_csp=True)
        page.goto(url)
        replay.pause(False)
        page.wait_for_function(LAST_ACTION, timeout=120_000)
        page.evaluate("WebSocket.prototype.send = () => {}")  # The page asks for no further frame.
        page.wait_for_timeout(300)
        return page.screenshot()


def main():
    performance = Performance(SCRIPT, seed=2, people=2, depth="kinect1", skeletons=True)
    frames = list(performance.frames())
    rendered = SimpleNamespace(name=performance.name, inputs=performance.inputs, frames=lambda: iter(frames))
    replay, port = Replay(rendered, kind="simulated"), free_port()
    replay.pause()
    config = Config(bind="tcp://127.0.0.1:*", web=True, console=ConsoleConfig(port))
    with launch(config, source=replay) as service, ThreadPoolExecutor(1) as thread:
        picture = thread.submit(photograph, f"http://127.0.0.1:{port}/", replay)
        picture.add_done_callback(lambda _: service.stop())
        service.run()
    image = Image.open(io.BytesIO(picture.result())).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2).save("docs/console.png", optimize=True)


if __name__ == "__main__":
    main()
