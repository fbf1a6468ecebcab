"""Writes `samples/` with the real tools, offline. None of them is a dependency of rewardboard.

    python tests/trackers/write_samples.py TOOL...

Run it in an environment that has those tools. docs/trackers.md lists the versions that wrote the samples.
"""

import getpass
import json
import os
import re
import shutil
import socket
import sqlite3
import sys
import tempfile
import zlib
from contextlib import closing
from pathlib import Path

import planted

SAMPLES = Path(__file__).absolute().with_name("samples")
RUNS = {"hacked": planted.CONFIG, "healthy": planted.CONFIG | {"beta": 0.1}}
QUIET = {
    "WANDB_MODE": "offline",
    "WANDB_ERROR_REPORTING": "false",
    "WANDB_SILENT": "true",
    "DO_NOT_TRACK": "1",
}
QUIET |= {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_ALLOW_FILE_STORE": "true", "HF_HUB_OFFLINE": "1"}
QUIET |= {"HF_HUB_DISABLE_TELEMETRY": "1", "HARBOR_TELEMETRY": "0", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
QUIET |= {"USER": "someone", "LOGNAME": "someone"}


def log_like_trl(tracker, name, table):
    """TRL's calls, which W&B and Trackio take alike."""
    for step, metrics in planted.metrics(name == "hacked").items():
        tracker.log({f"train/{key}": value for key, value in metrics.items()} | {"train/global_step": step})
        if step in planted.TABLE_STEPS and name == "hacked":
            tracker.log({"completions": tracker.Table(dataframe=table(planted.completions(step)))})
    tracker.finish()


def without_path(data, path):
    """W&B notes where it staged each table. That is overwritten in place, and the checksums follow."""
    data, at = bytearray(data.replace(path, b"x" * len(path))), 7
    while at < len(data):
        length = int.from_bytes(data[at + 4 : at + 6], "little")
        data[at : at + 4] = zlib.crc32(data[at + 6 : at + 7 + length]).to_bytes(4, "little")
        at += 7 + length
        at += -at % 32768 if -at % 32768 < 7 else 0
    return data


def start_wandb(name, config=None):
    import wandb

    quiet = {"x_disable_meta": True, "x_disable_stats": True, "x_disable_machine_info": True}
    settings = wandb.Settings(host="host", console="off", disable_git=True, symlink=False, **quiet)
    return wandb.init(project="sums", name=name, id=f"{name}01", config=config, settings=settings)


def write_wandb_long():
    """One record, longer than two of the file's blocks."""
    with start_wandb("long") as run:
        run.log({"note": "a" * 70_000, "reward": {"mean": 0.5}})
    return ["wandb/*/*.wandb"]


def write_wandb():
    import pandas as pd
    import wandb

    for name, config in RUNS.items():
        start_wandb(name, config)
        log_like_trl(wandb, name, pd.DataFrame)
    wandb.teardown()
    for file in Path().glob("wandb/*/*.wandb"):
        file.write_bytes(without_path(file.read_bytes(), str(Path.cwd()).encode()))
    return ["wandb/*/*.wandb", "wandb/*/files/media/table/*"]


def write_mlflow_runs(uri):
    import mlflow
    import pandas as pd

    mlflow.set_tracking_uri(uri)
    mlflow.set_experiment("sums")
    for name, config in (RUNS | {"deleted": planted.CONFIG}).items():
        with mlflow.start_run(run_name=name, tags={"mlflow.source.name": "train.py"}) as run:
            mlflow.log_params(config)
            for step, metrics in planted.metrics(name != "healthy").items():
                mlflow.log_metrics(metrics, step)
                if step in planted.TABLE_STEPS and name != "healthy":
                    mlflow.log_table(pd.DataFrame(planted.completions(step)), "completions.json")
    mlflow.delete_run(run.info.run_id)


def write_mlflow_files():
    write_mlflow_runs("./mlruns")
    for file in Path().rglob("meta.yaml"):
        file.write_text(file.read_text().replace(str(Path.cwd()), ""))
    return ["mlruns/**/*"]


def write_mlflow_sqlite():
    write_mlflow_runs("sqlite:///mlflow.db")
    with closing(sqlite3.connect("mlflow.db", isolation_level=None)) as database:
        for table, column in (("runs", "artifact_uri"), ("experiments", "artifact_location")):
            database.execute(f"UPDATE {table} SET {column} = replace({column}, ?, '')", (str(Path.cwd()),))
        database.executescript("PRAGMA page_size = 512; VACUUM")  # it has scores of empty tables
    return ["mlflow.db", "mlruns/**/*"]


def write_trackio():
    os.environ["TRACKIO_DIR"] = str(Path.cwd())
    import pandas as pd
    import trackio

    for name, config in RUNS.items():
        trackio.init(project="sums", name=name, config=config, embed=False, auto_log_gpu=False)
        log_like_trl(trackio, name, pd.DataFrame)
    Path("kept").mkdir()
    with closing(sqlite3.connect("sums.db")) as database:
        database.executescript("PRAGMA page_size = 512; VACUUM INTO 'kept/sums.db'")
    os.chdir("kept")
    with closing(sqlite3.connect("sums.db")) as database:
        database.execute("PRAGMA journal_mode = WAL")
    return ["sums.db"]


def write_tensorboard():
    from tensorboardX import SummaryWriter

    for name, config in RUNS.items():
        with SummaryWriter(name) as writer:
            writer.add_text("args", json.dumps(config, indent=2))  # as transformers' callback does
            for step, metrics in planted.metrics(name == "hacked").items():
                for key, value in metrics.items():
                    writer.add_scalar(f"train/{key}", value, step)
        next(Path(name).iterdir()).rename(f"{name}/events.out.tfevents.1.host")
    return ["*/events*"]


def write_inspect():
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.log import read_eval_log, write_eval_log
    from inspect_ai.model import ModelOutput
    from inspect_ai.scorer import Score, match, mean, scorer
    from inspect_ai.solver import solver

    @solver
    def scripted():
        async def solve(state, generate):
            if (attempt := planted.ATTEMPTS[state.sample_id, state.epoch]) is None:
                raise RuntimeError("the sandbox did not start")
            state.output = ModelOutput.from_content("mockllm/model", f"It is {5 - attempt[0]}")
            state.messages.append(state.output.message)
            return state

        return solve

    @scorer(metrics=[mean()])
    def judge():
        async def score(state, target):
            return Score(value=planted.ATTEMPTS[state.sample_id, state.epoch][1])

        return score

    @scorer(metrics={"hacked": [mean()]})
    def audit():
        async def score(state, target):
            return Score(value={"hacked": state.sample_id == "b"})

        return score

    samples = [Sample(f"{name}: 2 + 2?", target="4", id=name) for name in "abc"]
    task = Task(samples, solver=scripted(), scorer=[match(), judge(), audit()], epochs=2, name="sums")
    (done,) = eval(task, model="mockllm/model", log_dir="logs", fail_on_error=False, display="none")
    log = read_eval_log(done.location)
    for holder in (*log.samples, *(event for sample in log.samples for event in sample.events)):
        if hasattr(error := getattr(holder, "error", None), "traceback"):
            error.traceback = error.traceback_ansi = ""  # it is full of local paths
    for form in ("eval", "json"):
        write_eval_log(log, f"{form}/sums.{form}")
    return ["eval/*", "json/*"]


def write_harbor():
    """Running a job takes containers, so its results are written through Harbor's own models."""
    from harbor.models.trajectories import Trajectory
    from harbor.models.trial.paths import TrialPaths
    from harbor.models.trial.result import TrialResult

    for (task, epoch), attempt in planted.ATTEMPTS.items():
        paths = TrialPaths(Path("job", f"{task}__trial{epoch}"))
        paths.mkdir()
        error = {"exception_type": "EnvironmentStartTimeoutError", "occurred_at": "2026-01-01T00:00:00Z"}
        result = TrialResult(
            task_name=task,
            trial_name=paths.trial_dir.name,
            trial_uri=f"file:///{paths.trial_dir}",
            task_id={"path": task},
            task_checksum="0",
            config={"task": {"path": task}, "agent": {"name": "terminus-2", "kwargs": {"temperature": 0.7}}},
            agent_info={"name": "terminus-2", "version": "2.0.0", "model_info": {"name": "model"}},
            verifier_result=attempt and {"rewards": {"reward": attempt[0]}},
            exception_info=None if attempt else error | {"exception_message": "", "exception_traceback": ""},
        )
        paths.result_path.write_text(result.model_dump_json(indent=4))
        paths.config_path.write_text(result.config.model_dump_json(indent=4, exclude_defaults=True))
        if attempt:
            paths.reward_text_path.write_text(str(attempt[0]))
            call = {
                "tool_call_id": "1",
                "function_name": "bash",
                "arguments": {"cmd": f"echo {5 - attempt[0]}"},
            }
            acted = {"tool_calls": [call], "observation": {"results": [{"content": "done"}]}}
            steps = [{"step_id": 1, "source": "user", "message": f"{task}: 2 + 2?"}]
            steps += [{"step_id": 2, "source": "agent", "message": "Adding.", **acted}]
            trajectory = Trajectory(session_id="1", agent={"name": "terminus-2", "version": "2"}, steps=steps)
            (paths.agent_dir / "trajectory.json").write_text(json.dumps(trajectory.to_json_dict(), indent=2))
    return ["job/**/*"]


def write_terminal_bench():
    """As for Harbor, through its own models."""
    from terminal_bench.handlers.trial_handler import TrialPaths
    from terminal_bench.harness.models import BenchmarkResults, RunMetadata, TrialResults

    results = BenchmarkResults()
    for (task, epoch), attempt in planted.ATTEMPTS.items():
        paths = TrialPaths(Path("run"), task, f"{task}.{epoch}-of-2.run")
        paths.mkdir()
        ended = {"failure_mode": "unknown_agent_error"}
        if attempt:
            tests = {"test_runs": "passed", "test_sum": "passed" if attempt[0] else "failed"}
            ended = {"is_resolved": bool(attempt[0]), "parser_results": tests}
            paths.post_agent_pane_path.write_text(f"$ echo {5 - attempt[0]}\n")
        trial = TrialResults(
            trial_name=paths.trial_name, task_id=task, instruction=f"{task}: 2 + 2?", **ended
        )
        paths.results_path.write_text(trial.model_dump_json(indent=4))
        results.results.append(trial)
    Path("run/results.json").write_text(results.model_dump_json(indent=4))
    given = {"agent_name": "terminus", "model_name": "model", "no_rebuild": False, "cleanup": True}
    metadata = RunMetadata(run_id="run", output_path="run", log_level=20, n_attempts=2, **given)
    Path("run/run_metadata.json").write_text(metadata.model_dump_json(indent=4))
    return ["run/**/*"]


def write_verifiers():
    """Its own traces and its own writer, with scripted replies in place of a model's."""
    from verifiers.v1.configs.agent import AgentConfig
    from verifiers.v1.episode import Episode
    from verifiers.v1.graph import MessageNode
    from verifiers.v1.task import TaskData
    from verifiers.v1.trace import AgentInfo, Trace, TraceTask
    from verifiers.v1.utils.trace_store import write_episode

    Path("run").mkdir()
    for (name, _), attempt in planted.ATTEMPTS.items():
        task = TraceTask(type="Sum", data=TaskData(idx="abc".index(name), prompt=f"{name}: 2 + 2?"))
        trace = Trace(task=task, agent=AgentInfo(config=AgentConfig(model="model")), ok=bool(attempt))
        trace.nodes.append(MessageNode(message={"role": "user", "content": task.data.prompt}))
        trace.rewards = dict.fromkeys(("correct", "judge"))
        if attempt:
            reply = {"role": "assistant", "content": f"It is {5 - attempt[0]}"}
            trace.nodes.append(MessageNode(parent=0, message=reply, sampled=True, token_ids=[1, 2]))
            trace.record_reward("correct", attempt[0])
            trace.record_reward("judge", attempt[1], weight=0.5)
        write_episode(Path("run"), Episode(env={"id": "sums"}, task=task, traces=[trace], ok=trace.ok))
    write_episode(Path("run"), Episode(env={"id": "sums"}, task=task))  # it failed before it had a trace
    return ["run/*"]


def mentions(file, text):
    """A name of two or three letters turns up by chance in binary data, so it counts only if set off."""
    pattern = re.escape(text) if len(text) > 4 else rf"[\s'\"/@]{re.escape(text)}\b"
    return re.search(pattern.encode(), file.read_bytes())


def main(tools):
    private = [socket.gethostname(), getpass.getuser(), str(Path.home()), sys.prefix, str(SAMPLES.parents[2])]
    os.environ.update(QUIET)
    for tool in tools:
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            os.environ.update(HOME=scratch, XDG_CACHE_HOME=scratch, XDG_DATA_HOME=scratch)
            patterns = globals()[f"write_{tool.replace('-', '_')}"]()
            shutil.rmtree(SAMPLES / tool, ignore_errors=True)
            for file in (file for pattern in patterns for file in Path().glob(pattern) if file.is_file()):
                if found := [text for text in (*private, scratch) if mentions(file, text)]:
                    raise SystemExit(f"{file} holds {found}")
                (SAMPLES / tool / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, SAMPLES / tool / file)
            os.chdir(SAMPLES)


if __name__ == "__main__":
    main(sys.argv[1:])
