"""Whitening large synthetic matrices, beside the limit: the time of the matrix products and `eigh` alone."""

import sys
import tempfile
import time
from pathlib import Path

from harness import process, save_matrix


def whiten(path: str) -> None:
    """From the file to an open space, writing the cache included. Then on to the symmetric whitener."""
    from conceptlens.engine import Session, Settings, Task

    session, start = Session("cpu"), time.perf_counter()
    space = session.space(Settings(model=path).space, Task())
    print(time.perf_counter() - start)
    space.basis.whitener(Task())
    print(time.perf_counter() - start)


def limit(rows: int, width: int) -> None:
    """The lower half of XᵀX for a chunk that is already in memory, `eigh`, and the product that gives W."""
    import torch

    from conceptlens.engine.geometry.linalg import gram, lower_strips, staggered

    chunk = staggered(2048, width, torch.empty(0)).normal_()
    covariance = gram(chunk.T).double() + torch.diag(torch.rand(width) * 2048)
    start = time.perf_counter()
    for _ in range(rows // 2048):
        for strip in lower_strips(width, chunk.device):
            chunk[:, strip.start :].T @ chunk[:, strip]
    gram(torch.linalg.eigh(covariance)[1].float())
    print(time.perf_counter() - start + (rows % 2048) / rows * (time.perf_counter() - start))


def main() -> None:
    for rows, width in ((256_000, 2048), (128_000, 4096)):
        with tempfile.TemporaryDirectory() as folder:
            save_matrix(matrix := Path(folder) / "matrix.npy", rows, width)
            ours = process(__file__, "whiten", matrix, environment={"CONCEPTLENS_CACHE": folder})
            floor = float(process(__file__, "limit", rows, width).output)
        opened, symmetric = map(float, ours.output.split())
        print(
            f"{rows:,} × {width:,}: limit {floor:.1f} s; {opened:.1f} s, {opened / floor:.2f}x; "
            f"with the symmetric whitener {symmetric:.1f} s, {symmetric / floor:.2f}x, in {ours.gigabytes:.2f} GB"
        )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["whiten", path]:
            whiten(path)
        case ["limit", rows, width]:
            limit(int(rows), int(width))
        case _:
            main()
