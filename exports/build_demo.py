"""Write the demo's chats, train on them, and put the bundle in the package.

python -m exports.build_demo
"""

import shutil
import tempfile
from pathlib import Path

from eed_assist.demo import sample
from eed_assist.importers.run import import_chats
from eed_assist.settings import Home
from exports import demo_chats
from trainer import pipeline
from trainer.plan import TrainOptions

OPTIONS = TrainOptions("small", steps=2000)  # a run by steps adds no pretrained weights
MOST_BYTES = 5_000_000


def main() -> None:
    demo_chats.write()
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        import_chats(home, sample.chats())
        result = pipeline.train(home, OPTIONS, use=True)
        assert result is not None
        bundle = result.bundle
        if bundle.size() > MOST_BYTES:
            raise SystemExit(f"The bundle takes {bundle.size():,} bytes: make the preset smaller.")
        shutil.rmtree(sample.MODEL, ignore_errors=True)
        sample.MODEL.mkdir()
        for path in bundle.folder.iterdir():
            shutil.copyfile(path, sample.MODEL / path.name)
        print(f"{bundle.size():,} bytes; usable@3 {bundle.manifest.score:.2f} on invented chats")


if __name__ == "__main__":
    main()
