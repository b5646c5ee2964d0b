"""dlog and ecm on local MPI ranks. Exits with 77 if the command was built without MPI."""

import json
import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

from command import MODLANE, run
from logarithms import InFolder, planted, records

MPIEXEC = os.environ["MPIEXEC"]
# Open MPI's leave to run as root, on fewer cores than ranks, and over shared memory alone.
os.environ.update(
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    OMPI_MCA_rmaps_base_oversubscribe="1",
    PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe",
    OMPI_MCA_btl="self,vader",
    OMPI_MCA_pml="ob1",
)
HARD = (2**89 - 1) * (2**107 - 1)


def launcher(ranks):
    return [MPIEXEC, "-n", str(ranks)]


def on(ranks, args, data=""):
    command = [*launcher(ranks), MODLANE, *args.split()]
    return subprocess.run(
        command, input=data, capture_output=True, text=True, timeout=200, check=False
    )


def herds(found):
    """Each process counts its seeds up from a random 58-bit number."""
    return {origin >> 38 for _, marks in found for _, origin in marks}


def residues(path):
    return re.findall(r"SIGMA=\d+;|X=\w+;", Path(path).read_text())


class Cluster(InFolder):
    def kill(self, job):
        """As a lost node does: no rank gets to save."""
        subprocess.run(["pkill", "-KILL", "-P", str(job.pid)], check=False)
        job.wait(60)

    def interrupt(self, job):
        """As a scheduler does at a job's time limit."""
        subprocess.run(["pkill", "-TERM", "-P", str(job.pid)], check=False)
        job.wait(60)

    def test_four_ranks_share_their_points(self):
        instances, answers = zip(planted(48), planted(20), planted(46), strict=True)
        done = on(4, "dlog --checkpoint c", json.dumps(instances))
        self.assertEqual((done.returncode, done.stdout.split()), (0, list(map(str, answers))))
        self.assertEqual(records("c"), [])

    def test_a_killed_job_resumes_with_other_ranks(self):
        instance, k = planted(52)
        self.write(instance)
        args = "dlog --backend portable --checkpoint c i.json"
        before = self.stopped_early(args, launcher(4), self.kill)
        done = on(3, "dlog -v --checkpoint c i.json")
        self.assertEqual(done.stdout, f"{k}\n")
        self.assertEqual(len(herds(before)), 4)
        steps = int(re.search(r"(\d+) steps of", done.stderr)[1])
        self.assertGreater(steps, sum(steps for steps, _ in before))

    def test_an_interrupted_job_saves_the_points_of_every_rank(self):
        self.write(planted(80)[0])
        job = self.start("dlog --backend portable --checkpoint c i.json", launcher(2))
        self.wait_until(job, lambda: len(herds(records("c"))) == 2)
        self.interrupt(job)
        told = re.search(r"interrupted after .* (\d+) distinguished", job.stderr.read())
        self.assertEqual(int(told[1]), len({key for _, marks in records("c") for key, _ in marks}))

    def test_one_process_goes_on_with_the_walks_of_two_ranks(self):
        self.write(planted(70)[0])
        args = "dlog --threads 1 --checkpoint c i.json"
        job = self.start(args, launcher(2))
        self.wait_until(job, lambda: len(herds(records("c"))) == 2)
        self.interrupt(job)
        before = records("c")
        job = self.start(args)
        # Walks take turns on the lanes, so the two ranks' come before any new one.
        self.wait_until(job, lambda: herds(records("c")[len(before) :]))
        self.assertLessEqual(herds(records("c")[len(before) :][:1]), herds(before))

    def test_an_interrupted_ecm_job_writes_all_again(self):
        Path("n").write_text(f"{101 * (2**89 - 1)}\n{HARD}\n")
        args = "ecm -q -sigma 1:9 -inp n 500 3e10 -c {} -save {}"
        alone = run(args.format(5, "whole"))
        job = self.start(args.format(3, "s --checkpoint c --backend portable"), launcher(2))
        self.assertEqual(job.stdout.readline(), f"101 {2**89 - 1}\n")
        self.interrupt(job)
        self.assertEqual(job.stdout.read(), f"unfinished({HARD})\n")
        done = on(3, args.format(5, "s --checkpoint c"))
        self.assertEqual((done.returncode, done.stdout), (alone.returncode, alone.stdout.decode()))
        self.assertEqual(residues("s"), residues("whole"))

    def test_an_error_ends_every_rank(self):
        done = on(3, "dlog absent.json")
        self.assertEqual(done.returncode, 2)
        self.assertEqual(done.stderr.count("absent.json"), 1)

    def test_a_helper_that_fails_is_named(self):
        self.write(planted(48)[0])
        first = [*launcher(1), MODLANE, "dlog", "i.json", ":", "-n", "1"]
        job = self.start("dlog --backend absent i.json", first)
        self.assertIn("rank 1: this build has no back end called absent", job.stderr.read())
        self.assertEqual(job.wait(60), 2)

    def test_ranks_with_their_own_input_work_alone(self):
        Path("a").write_text(f"{HARD}\n")
        Path("b").write_text(f"{HARD * (2**127 - 1)}\n")
        first = [*launcher(1), MODLANE, *"ecm -q -inp a 10 0 : -n 1".split()]
        job = self.start("ecm -q -inp b 10 0", first)
        self.assertCountEqual(job.stdout.read().split(), [str(HARD), str(HARD * (2**127 - 1))])

    def test_ecm_gives_what_one_process_does(self):
        numbers = f"{2**137 - 1}\n{HARD}\n{10007 * 10009 * HARD}\n"
        args = "ecm -q -sigma 1:9 -c 21 -save {} 2000"
        alone = run(args.format("alone"), numbers)
        done = on(4, args.format("shared"), numbers)
        self.assertEqual((done.returncode, done.stdout), (alone.returncode, alone.stdout.decode()))
        self.assertEqual(residues("shared"), residues("alone"))

    def test_a_killed_ecm_job_resumes_with_other_ranks(self):
        Path("n").write_text(f"{HARD}\n")
        # Even with a core for each rank, it outlasts the first save, which comes after a second.
        args = "ecm -sigma 1:9 -c 8 -inp n {} 4e6 0"
        run(args.format("-save whole"))
        args = args.format("-save s --checkpoint c")
        job = self.start(args + " --backend portable", launcher(4))
        self.wait_until(
            job, lambda: Path("c").exists() and Path("c").read_text().count('"first"') == 4
        )
        self.kill(job)
        self.assertEqual(on(3, args).returncode, 0)
        self.assertEqual(residues("s"), residues("whole"))

    def test_ranks_can_be_told_to_work_alone(self):
        instance, k = planted(20)
        self.write(instance)
        job = self.start("dlog i.json", launcher(2), env={**os.environ, "MODLANE_MPI": "0"})
        self.assertEqual(job.stdout.read().split(), [str(k)] * 2)


if __name__ == "__main__":
    if not Path(MPIEXEC).is_file():
        print("skipped: this build has no MPI")
        sys.exit(77)
    unittest.main()
