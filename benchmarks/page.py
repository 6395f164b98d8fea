"""From the click to all figures drawn, against a bare forward pass of transformers; and the app's memory.

Run from the repository's root: python -m benchmarks.page
"""

import statistics
import time

import psutil
import torch
from playwright.sync_api import expect, sync_playwright

from benchmarks.serving import chromium, serving
from models.protein.backbone import load_esm
from models.protein.labels import DEFAULT_BACKBONE
from tests.helpers import random_sequence

# Resolves two frames after the answer and a track with this protein's bars are on the page.
CLICK_TO_DRAWN = """([button, name, length]) => new Promise((resolve) => {
    const start = performance.now();
    button.click();
    const poll = () => {
        const drawn = document.querySelector("#protein-answer").textContent.includes(name)
            && document.querySelectorAll("#track .point").length === length;
        requestAnimationFrame(drawn ? () => resolve(performance.now() - start) : poll);
    };
    poll();
})"""


@torch.no_grad()
def main() -> None:
    model, tokenizer = load_esm(DEFAULT_BACKBONE)
    forward, clicks = [], []
    with serving() as (address, pid), sync_playwright() as playwright:
        page = playwright.chromium.launch(**chromium()).new_page(viewport={"width": 1440, "height": 900})
        page.goto(address)
        page.get_by_role("tab", name="PhySH").click()
        page.get_by_role("button", name="Superconductivity").click()
        expect(page.locator("#explorer .bar").first).to_be_visible(timeout=120_000)
        page.get_by_role("tab", name="Protein").click()
        button = page.get_by_role("button", name="Predict location").element_handle()
        for seed in range(12):
            sequence = random_sequence(400 + seed % 2, seed)
            page.get_by_label("Sequence or FASTA").fill(f">run{seed}\n{sequence}")
            page.wait_for_timeout(1000)
            start = time.perf_counter()
            model(**tokenizer(sequence, return_tensors="pt"))
            forward.append(1000 * (time.perf_counter() - start))
            page.wait_for_timeout(500)
            clicks.append(page.evaluate(CLICK_TO_DRAWN, [button, f"run{seed}", len(sequence)]))
        memory = psutil.Process(pid).memory_info().rss
    bare, ours = statistics.median(forward[1:]), statistics.median(clicks[1:])
    print(f"Bare forward pass: {bare:.0f} ms. Budget (1.5 times that, plus 300): {1.5 * bare + 300:.0f} ms.")
    print(
        f"Click to drawn: {ours:.0f} ms, or {ours / (1.5 * bare + 300):.2f} of it. "
        f"A visit's first: {clicks[0]:.0f} ms."
    )
    print(f"Resident memory with both models: {memory / 1e9:.2f} GB.")


if __name__ == "__main__":
    main()
