"""Runs the real window, and after each frame writes what it holds to a JSON file.

Usage: python -m tests.support.window_launcher REPORT.json SETUP [MODEL ...]
SETUP is Python source run first, for a test to plant a fault; it may be empty.
"""

import dataclasses
import json
import math
import os
import sys
import time
from pathlib import Path

import glfw  # before imgui_bundle, as in the product
from imgui_bundle import imgui

import viewer.app
from viewer.app.files import chooser
from viewer.app.shell import application
from viewer.app.shell.application import LONGEST_SLEEP, Application
from viewer.app.shell.host import Host
from viewer.app.shell.input_feed import InputFeed, _Button, _Key
from viewer.app.tools.instancing.state import Many
from viewer.app.tools.motion.tool import Motion
from viewer.app.ui import theme, widgets
from viewer.app.viewport import canvas, navigator

counts = {"frames": 0, "releases": 0, "last_release": None, "sleeps": 0, "fading_frames": 0}


def snapshot(app):
    state, document = app.state, app.state.document
    model, main, performer = document and document.model, state.main, state.performer
    subject = document and state.subject
    playback, selection = state.playback, state.selection
    unasked = not app.host.input.pending and not state.window_requests
    return {
        "idle": unasked and not app.pacer._owed and app.pacer._alarms.keys() <= {"tooltip", "notice"},
        "asleep": unasked and math.isinf(app.pacer.due),
        "scale": app.host.scale,
        "size": list(imgui.get_io().display_size),  # as drawn; the window may have been resized since
        "typing": imgui.get_io().want_text_input,
        "pointer": list(imgui.get_mouse_pos()),
        "file": main and main.path.name,
        "loading": state.awaited and state.awaited.name,
        "entry": main and main.source.entry,
        "entries": state.catalogue and [state.catalogue.entries[index] for index in state.catalogue.shown[:20]],
        "parts": main and [part.name for part in main.source.parts],
        "clips": performer and [clip.name for clip in performer.model.clips],
        "own_translations": performer and performer.source.own_translations,
        "previous": state.previous and state.previous.path.name,
        "search_paths": [path.name for path in state.search_paths],
        "findings": model and [finding.code for finding in state.findings],
        "tinted": sum(len(tint.vertices) for tint in state.weighting.tints),
        "up": model and model.space.up,
        "variant": document and document.instance.variant,
        "level": document and document.instance.level,
        "mix": document and state.performing.mix.weights,
        "fading": bool(performer) and performer.instance.source.blend != state.scene.performer.looping,
        "props": {
            one.described.bone: one.instance.world.tolist() for one in state.scene.objects if one.bone is not None
        },
        "objects": [dataclasses.asdict(one) for one in state.description.objects],
        "unread": [one.name for one in state.unread],
        "subject": subject and subject.name,
        "whole": selection.whole,
        "history": [len(state.history.past), len(state.history.future)],
        "triangles": state.scene.triangles().tolist()
        if Path(".triangles").exists()
        else None,  # too slow to give unasked
        "many": {
            name: getattr(state.of(Many), name) for name in ("kind", "per_stage", "draws", "triangles", "problem")
        },
        "camera": state.camera.through,
        "environment": state.environment and state.environment.path.name,
        "recent": [path.name for path in state.recent],
        "playlist": [path.name for path in state.playlist.paths],
        "clip": None if playback.clip is None else performer.model.clips[playback.clip].name,
        "playback": {
            **dataclasses.asdict(playback),
            "frame": playback.frame,
            "last_frame": playback.last_frame,
        },
        "selected": None if selection.node is None else model.nodes[selection.node].name,
        "selection": [model.nodes[node].name for node in selection.nodes],
        "vertex": state.weighting.vertex,
        "cap": document and document.instance.influence_cap,
        "hovered": None if selection.hovered is None else model.nodes[selection.hovered].name,
        "motion": {**dataclasses.asdict(state.of(Motion)), "in_place": bool(document) and state.performing.in_place},
        "posing": {
            "edits": subject.bones if subject else {},
            "hidden": sorted(model.nodes[node].name for node in document.instance.hidden_bones) if document else [],
        },
        "display": dataclasses.asdict(state.display),
        "banners": [
            {**vars(banner), "retry": banner.retry is not None, "folder": banner.folder and str(banner.folder)}
            for banner in state.banners
        ],
        "rectangles": widgets.rectangles,
        "orbit": app.viewport.navigator and dataclasses.asdict(app.viewport.navigator.orbit),
        "paint_count": app.viewport.canvas.paint_count,
        "joints": joint_places(app),
    }


def joint_places(app):
    """Where each bone's joint is in the window, by name."""
    if app.state.document is None or len(app.viewport.places) != len(app.state.document.model.nodes):
        return {}
    model = app.state.document.model
    return {model.nodes[bone].name: app.viewport.places[bone].tolist() for bone in model.bones.tolist()}


def plain(value):
    return str(value) if isinstance(value, Path) else float(value)


def report_to(report):
    draw_frame, feed, wait = Application.draw_frame, InputFeed.feed, Host.wait
    latest = {}

    def write():
        draft = report.with_suffix(".draft")
        draft.write_text(json.dumps(latest | counts, default=plain))
        draft.replace(report)

    def draw_and_report(app, now):
        draw_frame(app, now)
        counts["frames"] += 1
        latest.update(snapshot(app))
        counts["fading_frames"] += latest["fading"]
        write()

    def wait_and_count(host, seconds):
        """A sleep counts if it was the longest, and nothing cut it short: a loop that spins has none."""
        start = time.perf_counter()
        wait(host, seconds)
        if latest and time.perf_counter() - start > 0.9 * LONGEST_SLEEP:
            counts["sleeps"] += 1
            write()

    def feed_and_count(self, units_per_pixel):
        """Counting releases tells the driver when the window has dealt with a key or a click."""
        waiting = list(self._events)
        feed(self, units_per_pixel)
        for event in waiting[: len(waiting) - len(self._events)]:
            match event:
                case _Button(down=False):
                    counts.update(releases=counts["releases"] + 1, last_release="button")
                case _Key(name, glfw.RELEASE) if name:  # modifiers have no name
                    counts.update(releases=counts["releases"] + 1, last_release=name)

    Application.draw_frame, InputFeed.feed, Host.wait = draw_and_report, feed_and_count, wait_and_count


def take_chance_out():
    """No test's outcome may hang on the machine's speed or its programs, and none need wait for a person's eye."""

    def apply(apply=theme.apply):
        apply()
        imgui.get_io().mouse_double_click_time = 0
        style = imgui.get_style()
        style.hover_stationary_delay = style.hover_delay_short = style.hover_delay_normal = 0

    theme.apply = apply
    chooser._LINUX_DIALOG_PROGRAMS = ()
    application.NOTICE_LIFETIME = math.inf
    application.REFRESH_INTERVAL = 0  # or during playback the title and the still panels lag behind the state
    application.TOOLTIP_DELAY = canvas._SETTLING_SECONDS = navigator.GLIDE_SECONDS = 0.05


if __name__ == "__main__":
    if "PYTEST_CURRENT_TEST" in os.environ:  # the scripts that film the window keep its real pace
        take_chance_out()
    report_to(Path(sys.argv[1]))
    exec(sys.argv[2], {})
    sys.exit(viewer.app.run(sys.argv[3:]))
