"""counts.py BUILD: counts how the command would use an H100, on the emulator. It times nothing.

It prints the targets, and then each program's details. The exit status is 1 if a target was missed,
and 2 if anything failed. docs/internals/cuda-testing.md defines the counts.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import traceback
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import jobs
import ptxas
from jobs import Job, Launch
from ptxas import H100, T4

HOST_THREADS = (1, 16, 64)
CARDS = 8
COMPILED = "modlane_program"
PRODUCTS = ("mul", "sqr")
OTHER_ARCHITECTURES = ("sm_89", "sm_120")

POW, POW_512, POW_1024 = (jobs.power(bits, (1 << 29) // bits) for bits in (256, 512, 1024))
ECM, ECM_512 = jobs.ecm(256), jobs.ecm(512)
ECDH, X25519 = jobs.ecdh_on_p256(), jobs.ecdh_on_x25519(1 << 20)
RHO, RHO_79 = jobs.rho_on_secp256k1(), jobs.rho(79)
RHO_512 = jobs.rho(512, ("dlog", "--memory=1024"))  # It is there for its registers.
PROGRAMS = [POW, POW_512, ECM, ECM_512, ECDH, RHO_79, RHO, RHO_512]
# Each job's numbers of host threads. The larger search takes ten times as long to emulate.
FILLING = {**dict.fromkeys([POW, POW_1024, ECM, X25519, RHO_79], HOST_THREADS), RHO: (1,)}
SPREAD = [ECM, jobs.ecm(256, 100_000), RHO_79]
RESIDENT = [(1, 1 << 20), (CARDS, 100_000), (CARDS, 3_000_000)]  # Cards and items.


class Row(NamedTuple):
    name: str
    found: str
    must: str
    met: bool


class Profile(NamedTuple):
    """A launch of the program that does most of a job's work, and the counts of the whole job."""

    launch: Launch
    instructions: Counter[str]
    times: Counter[str]

    @staticmethod
    def of(job: Job, launches: list[Launch]) -> "Profile":
        work = Counter[str]()
        for each in launches:
            work[each.ptx] += each.length * each.blocks
        main = next(each for each in launches if each.ptx == work.most_common(1)[0][0])
        if main.kernel != COMPILED:
            raise RuntimeError(f"{job.name} was interpreted")
        profile = Profile(main, Counter(), Counter())
        for each in launches:
            if each.blocks > 1:
                profile.instructions.update(
                    {name: n * each.blocks for name, n in each.instructions.items()}
                )
                profile.times.update({name: n * each.blocks for name, n in each.times.items()})
        return profile

    def share(self, *operations: str) -> float:
        return sum(self.instructions[each] for each in operations) / self.instructions.total()

    @property
    def ratio(self) -> float:
        return 1 / self.share(*PRODUCTS)


class Counts:
    """Runs the jobs and the assembler, each once and on every core."""

    def __init__(self, build: Path, folder: Path, pool: ThreadPoolExecutor) -> None:
        self.build, self.folder, self.pool = build, folder, pool
        self.ptxas = build / "bench/cuda/ptxas"
        self.usages: dict[tuple[str, str, str], Future[ptxas.Usage]] = {}

        command = jobs.Command(build / "modlane_emulated", folder)
        runs = [(job, 1) for job in PROGRAMS]
        runs += [(job, threads) for job in FILLING for threads in FILLING[job]]
        sampled = {run: pool.submit(command.sample, *run) for run in dict.fromkeys(runs)}
        self.spread = [pool.submit(command.spread, job, CARDS) for job in SPREAD]
        self.resident = [pool.submit(self.repeat_resident_call, *each) for each in RESIDENT]
        self.launches = {run: each.result() for run, each in sampled.items()}
        self.profiles = {job: Profile.of(job, self.launches[job, 1]) for job in PROGRAMS}
        for job, profile in self.profiles.items():
            others = OTHER_ARCHITECTURES if job in (POW, ECM, ECDH, RHO_79) else ()
            for architecture in (T4.architecture, H100.architecture, *others):
                self.usage(profile.launch, architecture)
        for job in FILLING:
            for launch in self.launches[job, 1]:
                if launch.blocks > 1:
                    self.usage(launch, H100.architecture)

    def repeat_resident_call(self, cards: int, items: int) -> Any:
        command = [str(self.build / "modlane_emulated_resident"), str(items)]
        # Threads wait as by default, so that all of them make their streams in the first calls.
        environment = dict(jobs.environment(cards))
        environment.pop("OMP_WAIT_POLICY", None)
        return json.loads(subprocess.check_output(command, env=environment))

    def usage(self, launch: Launch, architecture: str) -> Future[ptxas.Usage]:
        key = launch.ptx, launch.kernel, architecture
        if key not in self.usages:
            path = self.folder / launch.ptx
            self.usages[key] = self.pool.submit(ptxas.assemble, self.ptxas, path, *key[1:])
        return self.usages[key]

    def warps(self, launch: Launch, card: ptxas.Card) -> int:
        usage = self.usage(launch, card.architecture).result()
        return ptxas.resident_warps(card, usage, launch.block_threads, launch.shared_bytes)

    def spilled_bytes(self, launch: Launch) -> int:
        return max(self.usage(launch, each.architecture).result()[1] for each in (T4, H100))

    def fill(self, job: Job, threads: int) -> float:
        """Launches that are too small hold the card for as long as those that just fill it.

        One of a single block, such as a kernel's first check, has the room of the longest launch.
        """
        used = held = 0.0
        launches = self.launches[job, threads]
        longest = max(launches, key=lambda each: each.length * each.blocks)
        for each, streams in with_streams(launches):
            warps = self.warps(each if each.blocks > 1 else longest, H100)
            room = warps * ptxas.WARP * H100.multiprocessors
            used += each.length * each.threads
            held += each.length * max(each.threads, room / streams)
        return used / held


def with_streams(launches: list[Launch]) -> Iterator[tuple[Launch, int]]:
    """Each launch, and the streams that a run of like launches shares the card among.

    The back end takes another stream only while the one before is busy.
    """
    for _, group in itertools.groupby(launches, lambda each: (each.ptx, each.blocks > 1)):
        run = list(group)
        streams = len({each.stream for each in run}) if run[0].blocks > 1 else 1
        yield from ((each, streams) for each in run)


def busiest(work: list[int]) -> float:
    return max(work) * CARDS / sum(work)


def threads_by_card(launches: list[Launch]) -> list[int]:
    return [sum(each.threads for each in launches if each.device == i) for i in range(CARDS)]


def at_most(count: str, found: list[float], limits: list[float], digits: int = 2) -> Row:
    return Row(
        count,
        " / ".join(f"{each:.{digits}f}" for each in found),
        "At most " + " / ".join(map(str, limits if len(set(limits)) > 1 else limits[:1])),
        all(each <= limit for each, limit in zip(found, limits, strict=True)),
    )


def targets(counts: Counts) -> Iterator[Row]:
    fills = [
        min(counts.fill(job, threads) for job in FILLING if threads in FILLING[job])
        for threads in HOST_THREADS
    ]
    yield Row(
        "Threads in flight over what occupancy allows, with 1 / 16 / 64 host threads",
        " / ".join(f"{each:.2f}" for each in fills),
        "At least 0.9",
        min(fills) >= 0.9,
    )
    *ecm, dlog = (busiest(threads_by_card(each.result())) for each in counts.spread)
    resident = [each.result() for each in counts.resident]
    yield at_most(
        "Work on the busiest of 8 cards over the mean: `ecm` / `dlog` / a resident batch",
        [max(ecm), dlog, max(busiest(each["threads"]) for each in resident[1:])],
        [1.1] * 3,
    )
    yield at_most(
        "Allocations / host waits per card, in a repeated resident call",
        [max(each[name] for each in resident) for name in ("allocations", "waits")],
        [0, 2],
        digits=1,
    )
    profiles = counts.profiles
    yield at_most(
        "Instructions over those of the products: `pow` / ECM's stage 1 / ECDH, at 256 bits",
        [profiles[job].ratio for job in (POW, ECM, ECDH)],
        [1.3, 1.3, 1.5],
    )
    yield at_most(
        "The same for a rho step, inversion included: secp256k1 / 79 bits",
        [profiles[job].ratio for job in (RHO, RHO_79)],
        [1.6, 2.5],
    )
    yield at_most(
        "Inversion's share of that step: secp256k1 / 79 bits",
        [profiles[job].share("invert", "gcd") for job in (RHO, RHO_79)],
        [0.1, 0.1],
        digits=3,
    )
    launches = [each.launch for each in profiles.values()]
    warps = [min(counts.warps(each, card) for each in launches) for card in (T4, H100)]
    spills = max(map(counts.spilled_bytes, launches))
    yield Row(
        "Warps on a multiprocessor, for those programs up to 512 bits: T4 / H100",
        f"{warps[0]} / {warps[1]}, with {f'{spills} bytes of' if spills else 'no'} spills",
        "At least 8, with no spills",
        min(warps) >= 8 and spills == 0,
    )


def print_programs(counts: Counts) -> None:
    print("| Program | Over products | The largest other shares | Registers | Warps | Spills |")
    print("|---|--:|---|--:|--:|--:|")
    for job, profile in counts.profiles.items():
        launch, times = profile.launch, profile.times
        name = job.name
        if "dlog" in job.arguments:  # A step has one square.
            name += f", {times['sqr'] / times['invert']:.0f} walks a thread"
        others = [each for each, _ in profile.instructions.most_common() if each not in PRODUCTS]
        shares = ", ".join(f"`{each}` {profile.share(each):.1%}" for each in others[:4])
        registers = (counts.usage(launch, each.architecture).result()[0] for each in (T4, H100))
        warps = (counts.warps(launch, each) for each in (T4, H100))
        print(
            f"| {name} | {profile.ratio:.2f} | {shares} | {' / '.join(map(str, registers))} | "
            f"{' / '.join(map(str, warps))} | {counts.spilled_bytes(launch)} |"
        )


def print_fills(counts: Counts) -> None:
    print("| Job | Largest launch, times streams | In flight, with 1 / 16 / 64 host threads |")
    print("|---|--:|--:|")
    for job in FILLING:
        largest, streams = max(
            (each.threads, n) for each, n in with_streams(counts.launches[job, 1])
        )
        fills = " / ".join(f"{counts.fill(job, threads):.2f}" for threads in FILLING[job])
        print(f"| {job.name} | {largest:,} x {streams} | {fills} |")


def main(build: Path) -> bool:
    cores = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(min(cores, 4)) as pool:
        counts = Counts(build, Path(folder), pool)
        rows = list(targets(counts))
        for each in counts.usages.values():
            each.result()  # Raises if any architecture refused a program.
        print("| Count on an emulated H100 | Found | Must |\n|---|--:|---|")
        for row in rows:
            print(f"| {row.name} | {row.found} | {row.must}{'' if row.met else ' MISSED'} |")
        for table in (print_programs, print_fills):
            print()
            table(counts)
    return all(row.met for row in rows)


if __name__ == "__main__":
    try:
        sys.exit(0 if main(Path(sys.argv[1]).resolve()) else 1)
    except Exception:
        traceback.print_exc()
        sys.exit(2)
