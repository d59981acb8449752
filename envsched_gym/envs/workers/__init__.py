"""A vector env's slots, spread over local processes or Ray actors. The scheduler stays in the driver."""

from envsched_gym.envs.workers.process import ProcessWorker
from envsched_gym.envs.workers.ray_actor import RayWorker
from envsched_gym.envs.workers.spread import WorkerSlots
from envsched_gym.envs.workers.worker import Worker, WorkerDiedError

__all__ = ["ProcessWorker", "RayWorker", "Worker", "WorkerDiedError", "WorkerSlots"]
