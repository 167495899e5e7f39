"""The two MPI libraries, and jobs that stay on loopback: launchers listen on every interface, so each job gets a
network namespace of its own."""
import os
from collections import namedtuple

from harness import require

Mpi = namedtuple("Mpi", "name cc fc launcher")
MPIS = {
    "openmpi": Mpi("openmpi", "mpicc.openmpi", "mpif90.openmpi",
                   "mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 "
                   "--mca btl self,vader --mca osc ^ucx --mca oob_tcp_if_include lo".split()),
    "mpich": Mpi("mpich", "mpicc.mpich", "mpif90.mpich",
                 "mpiexec.mpich -launcher fork -hosts 127.0.0.1 -iface lo".split()),
}


def on_loopback(work, *command, env=None, namespaces=(), **options):
    require("unshare", "ip")
    unshare = ["unshare", "--net", *namespaces, *(["--map-root-user"] if os.getuid() else [])]
    return work.run(*unshare, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *command,
                    env={"UCX_TLS": "self,sm"} | (env or {}), **options)


def launch(work, mpi, ranks, *command, before=(), **options):
    require(mpi.launcher[0])
    return on_loopback(work, *before, *mpi.launcher, "-n", ranks, *command, **options)


def experiments(work):
    return sorted(path.name for path in work.folder.glob("pomp-*"))
