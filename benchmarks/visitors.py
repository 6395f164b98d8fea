"""Eight browsers at once. One runs batch after batch, and each checks that every answer is its own.

Run from the repository's root: python -m benchmarks.visitors [SECONDS]
"""

import asyncio
import itertools
import re
import statistics
import sys
import time
from collections import defaultdict

import psutil
from playwright.async_api import Page, async_playwright, expect

from benchmarks.serving import chromium, serving
from components.examples import PAPERS
from tests.helpers import random_sequence

expect.set_options(timeout=240_000)


async def protein(page: Page, name: str, seed: int, count: int = 1) -> None:
    fasta = "".join(
        f">{name}\n{random_sequence(80 + (seed * 37 + i) % 500, seed + i)}\n" for i in range(count)
    )
    await page.get_by_label("Sequence or FASTA").fill(fasta)
    await page.get_by_role("button", name="Predict location").click()
    await expect(page.locator("#protein-answer")).to_contain_text(f"{name} ·")


async def batch(page: Page, name: str, seed: int) -> None:
    await protein(page, name, seed, count=40)
    await expect(page.locator("#protein-batch")).to_contain_text("40 of 40 proteins done")


async def paper(page: Page, name: str, seed: int) -> None:
    await page.get_by_role("tab", name="PhySH").click()
    await page.get_by_label("Title", exact=True).fill(f"{PAPERS[seed % 3].title} {name}")
    await page.get_by_label("Abstract").fill(PAPERS[seed % 3].abstract)
    await page.get_by_role("button", name="Suggest headings").click()
    await expect(page.locator("#passage")).to_contain_text(name)


async def main(seconds: int) -> None:
    waits, problems, memory = defaultdict(list), [], []
    with serving() as (address, pid):
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(**chromium())
            end = time.monotonic() + seconds

            async def visit(visitor: int, task) -> None:
                page = await browser.new_page()
                page.set_default_timeout(240_000)
                page.on("pageerror", problems.append)
                page.on("response", lambda reply: reply.status >= 400 and problems.append(reply.url))
                await page.goto(address)
                for turn in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count()):
                    start = time.monotonic()
                    await task(page, f"visitor{visitor}turn{turn}", 1000 * turn + 100 * visitor)
                    waits[task.__name__].append(time.monotonic() - start)
                    if set(re.findall(r"visitor(\d)", await page.inner_text("body"))) != {str(visitor)}:
                        problems.append(f"Visitor {visitor} saw another's result.")

            async def watch() -> None:
                for _ in range(10):
                    await asyncio.sleep(seconds / 10)
                    memory.append(f"{psutil.Process(pid).memory_info().rss / 1e9:.2f}")

            await asyncio.gather(
                watch(), *itertools.starmap(visit, enumerate([batch, *[protein] * 4, *[paper] * 3]))
            )
    for name, taken in waits.items():
        print(f"{name}: {len(taken)} answers, median {statistics.median(taken):.1f} s")
    print(f"Resident GB at each tenth of the run: {', '.join(memory)}\nProblems: {problems or 'none'}")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if len(sys.argv) > 1 else 300))
