"""What one person may use: nearly anything on their own machine, a fair share on a public one."""

from dataclasses import dataclass

from poetry_core.corpus.files import MEGABYTE, Limits


@dataclass(frozen=True)
class Quota:
    reading: Limits
    model_bytes: int
    parameters: int
    batch: int
    seconds: float  # of one training run
    disk_bytes: int
    characters: int  # read when building vectors
    tsne_tokens: int


OWNER = Quota(Limits(), 1024 * MEGABYTE, 200_000_000, 65_536, 7 * 86_400, 2**60, 4_000_000, 8000)
VISITOR = Quota(
    Limits(10 * MEGABYTE, 30 * MEGABYTE, 2000),
    25 * MEGABYTE,
    6_000_000,
    2048,
    120,
    100 * MEGABYTE,
    500_000,
    2000,
)
VISITOR_DAYS = 3  # a workspace left alone this long is deleted
ALL_VISITORS_BYTES = 10_000 * MEGABYTE
ALL_WAITING_RUNS = 60
UPLOADS_BYTES = 3000 * MEGABYTE  # files as they were uploaded, before they are read
UPLOAD_SECONDS = 3600
