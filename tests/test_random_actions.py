"""Random actions at a real window, with no waiting in between, checked against a plain model.

The model of a project is a name and a recipe for each sample. VARISCOPE_SEEDS=50 tries more seeds.
"""

import itertools
import os
import random
import shutil
import time
from collections import deque

import numpy as np
import pytest

from driver import pause
from variscope.gui import analyses, dialogs, edits, preparing
from variscope.gui.jobs import Lane
from variscope.storage import catalogue, recovery
from variscope.storage.project_file import ProjectFile

WEIGHTS = {
    **{"add": 5, "subsample": 2, "rename": 4, "delete": 2, "undo": 3, "redo": 2, "switch": 1},
    **{"analyse": 2, "cancel": 1, "save": 3, "save_as": 2, "new": 2, "open": 3},
    "prepare": 6,
}
STEPS = {"logarithm", "unit-rows"}


def model(project):
    return tuple((sample.name, repr(sample.recipe)) for sample in project.samples)


def result_ids(project):
    return [[result.id for result in sample.results] for sample in project.samples]


def on_disk(path):
    return ProjectFile(path).open()


class User:
    """Acts at random, and keeps track of what the window and the files must hold."""

    def __init__(self, app, folder, chance, files):
        self.app, self.workspace, self.projects = app, app.workspace, app.projects
        self.folder, self.chance = folder, chance
        #: For each project file, the contents that it may have once the saves under way have ended.
        self.files = files
        #: The commands that have not ended: "new", "quit", "add" or the path to open.
        self.commands = deque()
        self.answer = None
        self.begin((), None)
        self.workspace.edited.connect(self.edited)
        self.workspace.started.connect(self.started)
        self.projects.ended.connect(self.check_nothing_is_lost)

    def begin(self, contents, path):
        self.history, self.step, self.path = [contents], 0, path
        self.last_seen = self.workspace.project
        #: The samples that this project has asked for, and those of them that must still come.
        self.asked, self.owed = set(), set()
        #: The samples whose steps the user has tried to change.
        self.prepared = set()
        self.seen_results = set(itertools.chain(*result_ids(self.last_seen)))

    @property
    def shown(self):
        return self.history[self.step]

    def record(self, contents):
        self.history[self.step + 1 :] = [tuple(contents)]
        self.move(1)

    def move(self, steps):
        self.step = min(max(self.step + steps, 0), len(self.history) - 1)
        if self.answer is True:
            self.files[self.path].add(self.shown)

    def fresh_number(self):
        return self.chance.randrange(10**9)

    # What the window does in its own time.

    def edited(self):
        self.last_seen = self.workspace.project
        now = model(self.last_seen)
        if len(now) > len(self.shown):
            arrived = now[-1][0]
            assert arrived in self.asked, "a sample came to a project that did not ask for it"
            self.asked.remove(arrived)
            self.owed.discard(arrived)
            self.record([*self.shown, now[-1]])
        elif now != self.shown:
            entry = self.workspace.entry
            assert entry.id in self.prepared, "steps changed that nobody had touched"
            changed = entry.name, repr(entry.recipe)
            self.record(changed if old[0] == entry.name else old for old in self.shown)
        assert now == self.shown
        self.check_new_results()

    def check_new_results(self):
        """However late it comes, an automatic result is one of the present recipe."""
        for sample in self.last_seen.samples:
            choices = sample.recipe if isinstance(sample.recipe, dict) else {}
            for entry in sample.results:
                if entry.id not in self.seen_results:
                    self.seen_results.add(entry.id)
                    result = entry.result.get()
                    wanted = {n for n in STEPS if choices.get(n) and result.method == "auto"}
                    assert {step["name"] for step in result.steps} & STEPS == wanted

    def check_nothing_is_lost(self):
        if self.answer is True:
            assert not self.owed
        if self.answer is not False and self.path:
            assert model(on_disk(self.path)) == self.shown
            assert result_ids(on_disk(self.path)) == result_ids(self.last_seen)
        elif self.answer is not False:
            assert not self.shown

    def started(self):
        self.check_nothing_is_lost()
        path = None if self.commands[0] == "new" else self.commands[0]
        contents = model(on_disk(path)) if path else ()
        assert not path or contents in self.files[path]
        assert model(self.workspace.project) == contents
        self.answer = None
        self.begin(contents, path)

    def ask_to_save(self, name):
        pause(self.chance.choice([0, 10]))
        answer = self.chance.choice([True, True, False, None])
        if answer is True:
            self.choose_path_unless_known()
            self.files.setdefault(self.path, set()).add(self.shown)
        self.answer = answer
        return answer

    def choose_path_unless_known(self):
        self.path = self.path or self.some_path()

    def some_path(self):
        return self.folder / f"{self.chance.choice('abc')}.variscope"

    # The actions.

    def command(self, what, give, ended=lambda: None):
        def end():
            self.commands.popleft()
            self.answer = None
            ended()

        self.commands.append(what)
        give()
        self.projects.commands.call(end)

    def expect(self, name):
        self.asked.add(name)
        self.owed.add(name)

    def add(self):
        number = self.fresh_number()
        path = self.folder / f"{number}.npy"
        np.save(path, np.random.default_rng(number).random((30 + number % 50, 2)))
        self.command("add", lambda: self.projects.open(path), lambda: self.expect(path.stem))

    def subsample(self):
        if self.workspace.sample:
            seed = self.fresh_number()
            self.expect(f"20 random (seed {seed}) of {self.workspace.entry.name}")
            edits.subsample(self.workspace, "random", 20, seed)

    def rename(self):
        if entry := self.workspace.entry:
            name = f"renamed {self.fresh_number()}"
            self.record((name if old == entry.name else old, recipe) for old, recipe in self.shown)
            edits.rename_sample(self.workspace, entry, name)

    def delete(self):
        if entry := self.workspace.entry:
            self.record(sample for sample in self.shown if sample[0] != entry.name)
            edits.delete_sample(self.workspace, entry)

    def undo(self):
        self.move(-1)
        self.workspace.undo.undo()

    def redo(self):
        self.move(1)
        self.workspace.undo.redo()

    def switch(self):
        if samples := self.workspace.project.samples:
            self.workspace.show_sample(self.chance.choice(samples).id)

    def analyse(self):
        parameters = {"method": "mle", "neighbors": self.chance.randrange(5, 15)}
        analyses.start(self.workspace, "local", parameters)

    def prepare(self):
        if self.workspace.study:
            self.prepared.add(self.workspace.entry.id)
            step = self.chance.choice(sorted(STEPS))
            change, choice = self.chance.choice(
                [
                    (preparing.turn_on, step),
                    (preparing.turn_on, step),
                    (preparing.turn_off, step),
                    (preparing.show_as_given, self.workspace.study.recipe is not False),
                ]
            )
            change(self.workspace, choice)

    def cancel(self):
        """With an analysis under way, so that it is not the saves that are cancelled."""
        self.workspace.project_jobs.start("Waiting", list, lane=Lane.ANALYSIS)
        self.owed.clear()
        self.app.action("Cancel all").trigger()

    def save(self, action="Save"):
        self.choose_path_unless_known()
        self.files[self.path] = {self.shown}
        self.app.action(action).trigger()

    def save_as(self):
        self.path = self.some_path()
        self.save("Save As")

    def new(self):
        self.command("new", self.app.action("New").trigger)

    def open(self):
        if self.files:
            path = self.chance.choice(sorted(self.files))
            self.command(path, lambda: self.projects.open(path))

    def quit(self):
        self.commands.clear()
        self.answer = None
        self.command("quit", self.app.window.close)

    def act(self, weights, count):
        for action in self.chance.choices(list(weights), list(weights.values()), k=count):
            if not self.projects.has_ended:
                getattr(self, action)()
                if self.chance.random() < 0.5:
                    pause(self.chance.choice([0, 2, 15]))

    # What must hold once all is quiet.

    def check_window(self):
        self.app.settle()
        self.app.wait(lambda: not self.projects.recovery_is_due)
        self.app.settle()
        project, saver = self.workspace.project, self.projects.saver
        assert model(project) == self.shown and not self.owed and not self.commands
        assert saver.path == self.path
        assert (self.workspace.sample is not None) == bool(self.shown)
        assert not self.shown or self.workspace.embedded_steps == self.present_steps()
        assert self.app.window.welcome.isVisible() != bool(self.shown)
        assert not self.app.window.banner.isVisible(), self.app.window.banner.message.text()
        for sample in project.samples:
            assert all(len(e.result.get().dimension) == sample.size for e in sample.results)
        copies = list(recovery.folder().glob("*.variscope"))
        assert len(copies) == saver.modified == self.app.window.isWindowModified()
        if copies:
            # The window keeps the copy itself locked.
            kept = on_disk(shutil.copy(copies[0], self.folder / "copy"))
        else:
            kept = on_disk(self.path) if self.path else project
        assert model(kept) == self.shown and result_ids(kept) == result_ids(project)
        assert copies or self.path or not self.shown

    def present_steps(self):
        study = self.workspace.study
        assert study.recipe == self.workspace.entry.recipe
        return study.preparation.sample.origin.steps

    def check_files(self):
        assert set(self.folder.glob("*.variscope")) == set(self.files)
        for path, allowed in self.files.items():
            assert model(on_disk(path)) in allowed


@pytest.mark.parametrize("seed", range(int(os.environ.get("VARISCOPE_SEEDS", 1))))
@pytest.mark.opening("local")
def test_random_actions_lose_nothing(launch, tmp_path, monkeypatch, seed):
    chance, files, write = random.Random(seed), {}, catalogue.write
    delays = itertools.cycle(chance.choices([0, 0.005, 0.03], k=20))

    def write_slowly(*arguments):
        time.sleep(next(delays))
        write(*arguments)

    monkeypatch.setattr(catalogue, "write", write_slowly)
    monkeypatch.setattr(dialogs, "ask_to_save", lambda name: user.ask_to_save(name))
    monkeypatch.setattr(dialogs, "ask_save_path", lambda *_: user.path)
    app = launch()
    user = User(app, tmp_path, chance, files)
    for _ in range(2):
        user.act(WEIGHTS, 60)
        user.check_window()
        user.check_files()
    user.act(WEIGHTS | {"quit": 3}, 40)
    while not app.projects.has_ended:
        user.quit()
        app.wait(lambda: app.projects.commands.idle)
    app.quit()
    user.check_files()
    assert not list(recovery.folder().glob("*"))
