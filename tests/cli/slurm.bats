#!/usr/bin/env bats
# --slurm, on a private cluster of two nodes that listens on loopback only.
# shellcheck disable=SC2016,SC2154 # commands expand their own variables; bats sets $output

load helpers
load case_helpers

# Below the ephemeral range, so that no outgoing connection takes one meanwhile.
free_ports() {
    local port
    for ((port = 20000 + $$ % 3000 * 3; ; port += 3)); do
        grep -qsE ":($(printf '%04X|%04X|%04X' $port $((port + 1)) $((port + 2)))) " /proc/net/tcp{,6} || break
    done
    echo $port
}

write_configuration() {
    local port
    port=$(free_ports)
    echo CgroupPlugin=cgroup/v1 > "$CLUSTER/cgroup.conf" # the v2 plugin wants systemd
    cat > "$SLURM_CONF" << END
ClusterName=rtest
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$CLUSTER/munge.sock
StateSaveLocation=$CLUSTER/state
SlurmdSpoolDir=$CLUSTER/%n
SlurmctldPidFile=$CLUSTER/ctld.pid
SlurmdPidFile=$CLUSTER/%n.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=$((port + 1)) CPUs=2
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=$((port + 2)) CPUs=2
PartitionName=test Nodes=n1,n2 Default=YES State=UP
END
}

# daemon COMMAND...: bats waits for whatever holds its descriptor 3.
daemon() {
    "$@" >> "$CLUSTER/log" 2>&1 3>&- &
    DAEMONS=("$!" "${DAEMONS[@]}")
}

nodes_are_idle() {
    [ "$(sinfo -h -t idle -o %D)" = 2 ]
}

queue_is_empty() {
    local tasks
    tasks=$(squeue -h) && [ -z "$tasks" ]
}

setup_file() {
    local program
    export PATH=$PATH:/usr/sbin
    for program in slurmctld slurmd sbatch munged; do
        command -v $program > /dev/null && continue
        [ -z "${REQUIRE_SLURM-}" ] || { echo "$program is absent: run packaging/setup.sh slurm" && return 1; }
        export NO_CLUSTER='Slurm is absent; run packaging/setup.sh slurm'
        return
    done
    # The daemons bind to the host name's address, whatever NodeAddr says.
    if [ "$(getent ahostsv4 "$(hostname)" | awk '{ print $1 }' | sort -u)" != 127.0.0.1 ]; then
        export NO_CLUSTER="Slurm would listen beyond loopback; give the host name the address 127.0.0.1 in /etc/hosts"
        return
    fi
    unset "${!SLURM_@}" "${!SBATCH_@}" "${!SQUEUE_@}" "${!SCANCEL_@}"
    CLUSTER=$(mktemp -d /tmp/rtest-slurm.XXXXXX) # a socket's path must be short
    export SLURM_CONF=$CLUSTER/slurm.conf
    chmod 755 "$CLUSTER"
    mkdir "$CLUSTER"/{state,n1,n2}
    write_configuration
    mungekey --create --keyfile="$CLUSTER/munge.key"
    daemon munged -F --key-file="$CLUSTER/munge.key" --socket="$CLUSTER/munge.sock" \
        --pid-file="$CLUSTER/munge.pid" --seed-file="$CLUSTER/munge.seed"
    wait_for test -S "$CLUSTER/munge.sock"
    daemon slurmctld -D
    daemon slurmd -D -N n1
    daemon slurmd -D -N n2
    wait_for nodes_are_idle || { cat "$CLUSTER/log" && return 1; }
}

teardown() {
    [ -n "${NO_CLUSTER-}" ] || { scancel -p test && wait_for queue_is_empty; }
}

teardown_file() {
    local pid
    for pid in "${DAEMONS[@]}"; do
        if kill "$pid"; then wait "$pid" || true; fi
    done
    [ -z "${CLUSTER-}" ] || rm -rf "$CLUSTER"
}

need_cluster() {
    [ -z "${NO_CLUSTER-}" ] || skip "$NO_CLUSTER"
}

# on_cluster LINE...: the set is one program with this script.
on_cluster() {
    need_cluster
    program p "$@"
    testset '<run name="r">./p</run>'
}

outcomes() {
    jq -r '.results[] | [.run, .program, .name, .status] | @tsv' out.json | sort
}

# The shell outlasts the signal, or the case could fail for it before its program gets one.
CANCEL='trap "" TERM; scancel $SLURM_ARRAY_JOB_ID"_"$SLURM_ARRAY_TASK_ID; sleep 60'

@test "an array gives the results of a local run, on both nodes" {
    on_cluster 'S.a | shell echo $SLURMD_NODENAME $SLURM_JOB_NAME >> ran' 'S.b | fail wrong' 'S.c | skip no GPU' 'S.d | segv' S.e
    numbered T.c 4 | ctest_program t
    testset '<run name="r">./p</run><run name="tree">ctest</run><run name="script">true; true</run>
        <run name="node" shard="all">echo $SLURMD_NODENAME >> nodes; until [ -z "$SLURM_JOB_ID" -o $(wc -l &lt; nodes) = 4 ]; do sleep 0.1; done</run>'
    expect_run 1 -t s -j2
    local expected
    expected=$(outcomes)
    rm build/ran build/nodes
    # Neither the submitter's own shard nor its way of looking at the queue may matter.
    CI_NODE_INDEX=1 CI_NODE_TOTAL=2 GTEST_SHARD_INDEX=0 GTEST_TOTAL_SHARDS=2 SQUEUE_STATES=all \
        expect_run 1 -t s --slurm 4 --sbatch --job-name=mine --sbatch=--time=5 --junit out.xml --state-dir "it's 100%a"
    says 'submitted 4 shards'
    never_says lost
    same "$(outcomes)" "$expected" "the results"
    same "$(sort -u build/nodes | xargs)" 'n1 n2'
    grep -q ' mine$' build/ran
    same "$(grep -c '<testcase' out.xml)" 11
    expect_exit 1 rtest report --json out.json --state-dir "it's 100%a"
    same "$(outcomes)" "$expected" "the stored results"
}

@test "the shards of a later array reuse the passes of an earlier one" {
    on_cluster S.a S.b
    cp --remove-destination "$PUPPET" build/p # a new link to it would be a change
    expect_run 0 -t s --slurm 2 --reuse
    expect_run 0 -t s --slurm 2 --reuse
    json_is .summary.reused 2
}

@test "the shards get the testset's limits and the factor" {
    on_cluster 'S.a | hang'
    testset '<run>./p</run>' '<limits case-timeout="100s"/>'
    expect_run 1 -t s --slurm 1 --no-stacks --timeout-factor 0.002
    message_has S.a 'case-timeout of 200 ms'
}

@test "--build builds once, before the array is submitted, and a failed build submits nothing" {
    on_cluster S.a S.b
    expect_run 0 --slurm 2 --build='echo "built$SLURM_JOB_ID" >> build/ran' -- build/p
    ran built
    expect_run 1 --slurm 2 --build=false -- build/p
    never_says submitted
}

@test "a cancelled task is submitted again, alone" {
    on_cluster S.a "S.b | shell if mkdir once; then $CANCEL; fi"
    expect_run 0 --slurm 2 -- build/p
    says 'shard 2/2 was lost, and is submitted again'
    results_are S.a=passed S.b=passed
    same "$(started_cases | cut -f 2 | xargs)" 'S.a S.b S.b'
}

@test "a test that dies of Slurm's signal before rtest gets it is no failure" {
    on_cluster 'S.a | shell if mkdir once; then touch dying; kill $PPID; fi'
    # The batch script's own signal, which in a real cancellation follows within moments.
    tool sleep "[ -z \"\$SLURM_JOB_ID\" ] || [ ! -e build/dying ] || { rm build/dying; kill \$PPID; }; exec $(command -v sleep) \"\$@\""
    expect_run 0 -t s --slurm 1
    says 'shard 1/1 was lost, and is submitted again'
    results_are S.a=passed
}

@test "in a Slurm task, a case that the signal reaches before rtest has not run" {
    program p 'S.a | shell rtest=$(ps -o ppid= $PPID); kill -STOP $rtest; kill $PPID; kill $rtest; kill -CONT $rtest'
    SLURM_JOB_ID=1 expect_run 143 -j1 -- build/p
    results_are S.a=not_run
}

@test "a shard that is lost twice makes the job incomplete" {
    on_cluster S.a "S.b | shell $CANCEL"
    expect_run 3 -t s --slurm 2
    says 'shard 2/2 was lost twice'
    json_is .verdict incomplete
    results_are S.a=passed S.b=not_run
}

@test "an interrupt leaves no job behind, running or waiting" {
    on_cluster 'S.c'{1..6}' | hang'
    env --default-signal=INT rtest -t s --slurm 6 --json out.json 3>&- &
    local pid=$! code=0
    wait_for test -s "$PUPPET_TRACE"
    kill -INT $pid
    wait $pid || code=$?
    same $code 130 "the exit code"
    same "$(squeue -h -t pending,running)" '' "the queue"
    wait_for queue_is_empty
    json_is .verdict incomplete
    for pid in $(cut -f 3 "$PUPPET_TRACE" | xargs); do wait_for is_gone "$pid"; done
}

@test "rtest follows the job itself, however sbatch is asked to wait" {
    # The case ends only once rtest knows the job's id.
    on_cluster 'S.a | shell echo $SLURM_JOB_NAME > ran; until grep -q "submitted 1 shard" ../screen; do sleep 0.1; done'
    local words
    for words in --wait --wai -W '-vW -WJWide' '--wait-all-nodes=0 -JWide'; do
        # shellcheck disable=SC2046,SC2086 # each word is an option
        SBATCH_WAIT=1 timeout -k 5 60 rtest -t s --slurm 1 $(printf -- '--sbatch=%s ' $words) > screen 3>&-
        [[ $words != *Wide ]] || ran Wide
    done
}

@test "a job that has an id is followed, although sbatch then fails" {
    on_cluster S.a
    tool sbatch "$(command -v sbatch) \"\$@\"; exit 1"
    expect_run 0 -t s --slurm 1
    results_are S.a=passed
}

@test "a run that vanishes from the testset while the job waits makes it incomplete" {
    on_cluster S.a
    mv rtest.xml shorter.xml
    testset '<run name="r">./p</run><run name="second">./p</run>'
    tool sbatch "mv shorter.xml rtest.xml && exec $(command -v sbatch) \"\$@\""
    expect_run 3 -t s --slurm 1
    says "the shards' runs are 'r', not 'r, second'"
}

@test "a job that sbatch refuses is incomplete, in sbatch's words" {
    on_cluster S.a
    expect_run 3 -t s --slurm 2 --sbatch --partition=absent
    says 'nvalid partition'
    expect_exit 2 rtest -t s --slurm 0
    expect_exit 2 rtest -t s --slurm 2 --shard 1/2
    expect_exit 2 rtest -t s --sbatch --time=5
}

@test "the example keeps a night's times, and the next night uses them" {
    on_cluster S.c{1..5}
    sed -i 's/sets="s"/sets="osdb"/' rtest.xml
    expect_exit 0 "$ROOT/examples/ci/slurm.sh"
    expect_exit 0 "$ROOT/examples/ci/slurm.sh" --sbatch=--partition=test --json out.json
    counts_are passed=5
    grep -q '"type":"times"' build/times.jsonl
    grep -rq -e '--history.*times' .rtest/runs/*/slurm/attempt-1.sh
}

@test "under srun a case has one result, and a failure names the task's rank" {
    need_cluster
    program p A.One 'A.Bad | shell test "$SLURM_PROCID" != 1' A.Last
    expect_run 1 -j1 -- srun -J p -n 2 build/p
    results_are A.{One,Last}=passed A.Bad=failed
    message_has A.Bad 'on rank 1'
}
