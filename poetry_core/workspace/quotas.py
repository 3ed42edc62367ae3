"""What one person may use: nearly anything on their own machine, a fair share on a public one."""

from dataclasses import dataclass

from poetry_core.corpus.files import MEGABYTE, Limits
from poetry_core.text import InputError, Text


@dataclass(frozen=True)
class Quota:
    reading: Limits
    model_bytes: int
    parameters: int
    batch: int  # characters a step
    seconds: float  # of one training run
    disk_bytes: int
    characters: int  # read when building vectors
    tsne_tokens: int

    @property
    def upload_bytes(self) -> int:
        """In one request. Whether it holds poems or a model is known only once it has arrived."""
        return max(self.model_bytes, self.reading.unpacked_bytes)

    @property
    def upload_refusal(self) -> Text:
        one = self.reading.file_bytes // MEGABYTE
        in_all = self.reading.unpacked_bytes // MEGABYTE
        model = self.model_bytes // MEGABYTE
        return Text(
            f"That is too large. Poems may be {one} MB a file and {in_all} MB in all; a model may be {model} MB.",
            f"文件太大。诗集每个文件不超过 {one} MB，合计不超过 {in_all} MB；模型不超过 {model} MB。",
        )

    def allow_parameters(self, count: int) -> None:
        if count > self.parameters:
            raise InputError(
                f"That network has {count:,} parameters, and the limit here is {self.parameters:,}.",
                f"这个网络有 {count:,} 个参数，这里的上限是 {self.parameters:,}。",
            )


OWNER = Quota(
    reading=Limits(),
    model_bytes=1024 * MEGABYTE,
    parameters=200_000_000,
    batch=65_536,
    seconds=7 * 86_400,
    disk_bytes=2**60,
    characters=4_000_000,
    tsne_tokens=8000,
)
# A visitor can fine-tune the shipped model, with new characters, and keep several such models.
VISITOR = Quota(
    reading=Limits(10 * MEGABYTE, 30 * MEGABYTE, 2000),
    model_bytes=40 * MEGABYTE,
    parameters=14_000_000,
    batch=2048,
    seconds=120,
    disk_bytes=250 * MEGABYTE,
    characters=500_000,
    tsne_tokens=2000,
)
VISITOR_DAYS = 30  # a workspace left alone this long is deleted
ALL_VISITORS_BYTES = 20_000 * MEGABYTE
ALL_WAITING_RUNS = 60
UPLOADS_BYTES = 3000 * MEGABYTE  # files as they were uploaded, before they are read
UPLOAD_SECONDS = 3600
