#!/usr/bin/env bash
# What calibrate makes of a log: its settings, columns, device and hosts. The logs follow a formula.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

# log OP [NAME=VALUE...]: a run at a flat bus bandwidth. The names are those of `local` below.
log() {
    local op=$1 ranks=8 per_host=8 busbw=360 device='NVIDIA H100 80GB HBM3' agg=1 rank "${@:2}"
    echo "# Collective test starting: ${op}_perf"
    echo "# nThread 1 nGpus 1 minBytes 1 maxBytes 2 step: 2(factor) iters: 20 agg iters: $agg validation: 1"
    for ((rank = 0; rank < ranks; rank++)); do
        echo "#  Rank $rank Group 0 Pid 7 on box$((rank / per_host)) device $((rank % per_host)) [0x1b] $device"
    done
    echo '#  size count type redop root time algbw busbw #wrong time algbw busbw #wrong'
    awk -v op="$op" -v n="$ranks" -v busbw="$busbw" 'BEGIN {
        shares = op ~ /gather|scatter|alltoall/
        factor = op == "all_reduce" ? 2 * (n - 1) / n : shares ? (n - 1) / n : 1
        for (size = 2^30; size <= 2^33; size *= 2) {
            cells = sprintf("%.1f %.2f %.2f", size * factor / busbw / 1000, busbw / factor, busbw)
            printf "%.0f %.0f float %s %d %s 0 %s %s\n", size, size / 4 / (shares ? n : 1),
                op ~ /reduce|sendrecv/ ? "sum" : "none", op ~ /^(broadcast|reduce)$/ ? 0 : -1,
                cells, cells, op ~ /alltoall|sendrecv/ ? "N/A" : 0 } }'
    printf '# %s\n' 'Out of bounds values : 0 OK' 'Avg bus bandwidth : 1' "Collective test concluded: ${op}_perf"
}
# Its arguments are lines to put before standard input.
after() { printf '%b\n' "$@" && cat; }
says() { simshard calibrate "${@:2}" 2>said.err >said.json && cat said.err && grep -Eq -- "$1" said.err; }
same_fit() { simshard calibrate "${@:2}" | cmp - "$1"; }

# Settings. 360 GB/s is a healthy ring on 8 H100s, but a quarter below what NVLS reaches.
log all_reduce >plain.log
simshard calibrate plain.log >plain.json 2>plain.err
simshard calibrate plain.log --set comm.algorithm=ring >ring.json 2>ring.err
check "taken for NVLS, the links look slow" jq -e '.calibration.intra_rate < 0.85' plain.json
check "taken for a ring, they do not" jq -e '.calibration.intra_rate - 1 | fabs < 0.07' ring.json
while read -r fit lines; do
    after "$lines" <plain.log >set.log
    check "$fit after: $lines" same_fit "$fit.json" set.log
done <<'LINES'
ring $ mpirun -np 8 -x NCCL_ALGO=Ring ./all_reduce_perf -b 1G
ring mpirun -np 8 \\\n  -x NCCL_ALGO="RING" \\\n  ./all_reduce_perf
ring srun --export=ALL,NCCL_ALGO=Ring,NCCL_DEBUG=INFO all_reduce_perf
ring + export 'NCCL_ALGO=^NVLS,NVLSTree'
ring export NCCL_ALGO="tree;allreduce:ring"
ring export NCCL_ALGO=Ring,Tree
ring NCCL_NVLS_ENABLE=0
ring box0:7:7 [0] NCCL INFO NCCL_NVLS_ENABLE set by environment to 0.
ring box0:7:7 [0] NCCL INFO NVLS multicast support is not available on dev 0
ring mpiexec -n 8 -genv NCCL_ALGO Ring ./all_reduce_perf
ring mpiexec -env NCCL_ALGO \\\n  "Ring" -n 8 ./all_reduce_perf
ring setenv NCCL_ALGO Ring
ring export NCCL_ALGO=Ring # NCCL_ALGO=NVLS
ring mpirun -x NCCL_ALGO=Ring all_reduce_perf\n# mpirun -x NCCL_ALGO=NVLS all_gather_perf -z 1
ring root@box:~# mpirun -x NCCL_ALGO=Ring all_reduce_perf
plain setenv NCCL_ALGO Ring\nunsetenv NCCL_ALGO
plain mpirun -x NCCL_ALGO all_reduce_perf
plain #NCCL_ALGO=Ring ./all_reduce_perf
plain # mpirun -np 8 \\\n#   -x NCCL_ALGO=Ring \\\n#   ./all_reduce_perf
plain mpirun \\\n#  -x NCCL_ALGO=Ring \\\n  ./all_reduce_perf
plain ./all_reduce_perf | grep -m 50 -C 3 -v NCCL_ALGO=Ring
plain ./all_reduce_perf -z0 --agg_iters=1 >out; grep -C 3 Avg out
plain mpirun -mca btl self -x NCCL_PROTO=$X -x NCCL_ALGO=$ALGO all_reduce_perf
plain export NCCL_ALGO=Ring\nexport NCCL_ALGO=${X:-Ring}
plain export NCCL_NVLS_ENABLE=1 NCCL_P2P_DISABLE=0
plain export NCCL_ALGO=allgather:ring
plain export NCCL_ALGO=Ring\nunset NCCL_ALGO
plain # export NCCL_ALGO=Ring
plain box0:7:7 [0] NCCL WARN If this fails, set NCCL_NVLS_ENABLE=0
LINES
sed '11a box0:7:7 [0] NCCL INFO NCCL_ALGO set by environment to Ring' plain.log >info.log
check "an INFO line inside a run" same_fit ring.json info.log
check "the log wins over --set" says 'NCCL_ALGO=Ring wins' info.log --set comm.algorithm=nvls
log all_reduce busbw=220 | after 'export NCCL_PROTO=LL' >ll.log
check "LL is slow by itself" holds '.calibration.intra_rate - 1 | fabs < 0.15' calibrate ll.log
log all_gather | after 'export NCCL_ALGO=Tree' >tree.log
check "only all_reduce has a tree" says '4 collectives' tree.log
after 'export NCCL_BUFFSIZE=8388608 NCCL_DEBUG=WARN' <plain.log >tuned.log
check "a setting that is not simulated" says 'not simulated.*: NCCL_BUFFSIZE=8388608$' tuned.log
# shellcheck disable=SC2016 # as a script has them
for setting in 'NCCL_PROTO=$X' 'NCCL_NVLS_ENABLE=$X' 'NCCL_ALGO=${X:-Ring}'; do
    after "export $setting" <plain.log >script.log
    simshard calibrate script.log >script.json 2>script.err
    check "$setting is named" grep -F "$setting is ignored, since the log does not show" script.err
done
check "--set stands in for it" same_fit ring.json script.log --set comm.algorithm=ring
after '# mpirun -x NCCL_ALGO=Ring all_reduce_perf' <plain.log >comment.log
check "a setting in a comment is named" says 'NCCL_ALGO=Ring is ignored.*comment' comment.log

# Runs that are left out. Each is slow, and must leave the fit to the healthy run after it.
log all_reduce busbw=20 >slow.log
spoils() { # REASON, with the run on standard input
    cat >spoilt.log
    cat spoilt.log plain.log >both.log
    check "$1 is named" says "left out a run of all_reduce, since .*$1" both.log
    check "$1 does no harm" cmp said.json plain.json
    check "$1 alone" refused "no measured time.*$1" calibrate spoilt.log
}
spoils NCCL_P2P_DISABLE=1 < <(after 'NCCL_P2P_DISABLE=1 ./all_reduce_perf' <slow.log)
spoils NCCL_MAX_NCHANNELS=1 < <(after '+ NCCL_MAX_NCHANNELS=1' '+ mpirun all_reduce_perf' <slow.log)
spoils CollNetDirect < <(after 'mpirun -x NCCL_ALGO=CollNetDirect all_reduce_perf' <slow.log)
spoils FAILED < <(sed 's/0 OK/3 FAILED/' slow.log)
spoils 'used -C' < <(sed 's/ time / cputime /g' slow.log)
spoils 'used -m' < <(log all_reduce busbw=20 agg=4)
spoils blocking < <(sed '2a # Blocking Enabled: wait for completion and barrier after each collective' slow.log)
spoils 'mode .-z' < <(after './all_reduce_perf -b 1G -z 1' <slow.log)
spoils 'mode .-z' < <(after './all_reduce_perf -z1' <slow.log)
spoils 'mode .-z' < <(after './all_reduce_perf --blocking=1|tee out' <slow.log)
spoils 'used -C' < <(after './all_reduce_perf -C1' <slow.log)
spoils 'used -C' < <(after './all_reduce_perf 2>&1 --report_cputime=1' <slow.log)
spoils 'used -m' < <(after './all_reduce_perf -b 1G \\\n  -m \\\n  4' <slow.log)
log all_reduce ranks=16 busbw=3 | after 'export NCCL_IB_DISABLE=1' >sockets.log
check "sockets in place of InfiniBand" refused NCCL_IB_DISABLE calibrate sockets.log --platform dgx-h100
check "which Ethernet does not mind" says '4 collectives' sockets.log --platform dgx-h100 --set fabric=ethernet
log all_reduce busbw=12 device='NVIDIA GeForce RTX 4090' | after 'export NCCL_P2P_DISABLE=1' >cards.log
check "cards on PCIe need no peer-to-peer" says 'not simulated.*NCCL_P2P_DISABLE' cards.log

# Which link is slow.
log all_reduce ranks=16 busbw=3 >slow-network.log
cat slow-network.log slow-network.log plain.log >healthy-node.log
for file in slow-network.log healthy-node.log; do
    check "$file blames the network" holds '.calibration | .network_rate < 0.02 and .intra_rate > 0.7' \
        calibrate $file --platform dgx-h100
done
# Through the same slow NVLinks, 16 ranks report 30/16 of the rate where 8 report 14/8.
log all_reduce ranks=16 busbw=21.4 | cat - slow.log >slow-node.log
check "a slow node takes the blame" holds '.calibration | .network_rate > 0.7 and .intra_rate < 0.06' \
    calibrate slow-node.log --platform dgx-h100

# Columns.
for op in all_reduce all_gather reduce_scatter alltoall broadcast reduce sendrecv; do
    log $op >named.log
    simshard calibrate named.log >named.json 2>named.err
    grep -v Collective named.log >$op.log
    check "the columns of $op" says "took a run for ${op/alltoall/all_to_all}," $op.log
    check "fit $op like its name" cmp said.json named.json
done
check "--op against the columns" refused 'those of reduce_scatter' calibrate reduce_scatter.log --op all_gather
check "--op against a name" same_fit plain.json plain.log --op all_gather
after './all_reduce_perf' <all_reduce.log | cat - all_gather.log >stale.log
check "a command names only the run that it fits" says 'took a run for all_gather' stale.log

grep -E 'size|float' plain.log >bare.log
grep -v 'Rank [2-6]' plain.log >cut.log
check "a bare table needs its ranks" refused '--gpus' calibrate bare.log --set gpu=h100
check "so does a list with a gap" refused 'all its ranks.*--gpus' calibrate cut.log
check "--gpus gives them" same_fit plain.json bare.log --gpus 8 --set gpu=h100
check "the right number" refused 'does not fit 16 ranks' calibrate bare.log --gpus 16 --platform dgx-h100
check "a whole list wins" says '--gpus has no effect' plain.log --gpus 16
grep float plain.log >untitled.log
check "rows without their titles" refused 'line 1: .*3 more.*titles .* missing' \
    calibrate untitled.log --gpus 8 --set gpu=h100
grep -v redop plain.log | cat plain.log - >second.log
check "also in a later run" says 'line 29: .*titles .* missing' second.log
for kept in 5 24 39; do
    { head -n 14 plain.log && sed -n 15p plain.log | head -c $kept; } >torn.log
    check "a last row torn after $kept bytes" says 'line 15: left out this row, since it is cut' torn.log
done
head -n 14 all_reduce.log | sed '$s/ 360\.00 .*/ 36/' >torn.log
check "a torn rate names no other collective" says 'took a run for all_reduce' torn.log

# Devices.
while read -r gpu intra gib tflops device; do
    log all_reduce ranks=4 busbw=20 device="$device" >device.log
    check "$device" holds ".gpu == \"$gpu\" and .intra == \"$intra\" and .gpu_flops == ${tflops}e12 and
        (.gpu_memory / 1073741824 / $gib - 1 | fabs) < 0.07" calibrate device.log
done <<'DEVICES'
v100 cube_mesh 32 125 Tesla V100-SXM2-32GB
v100-16gb cube_mesh 16 125 Tesla V100-SXM2-16GB
v100 nvswitch 32 125 Tesla V100-SXM3-32GB
v100 pcie 16 112 Tesla V100-PCIE-16GB
a100-40gb nvswitch 40 312 A100-SXM4-40GB
a100-80gb nvswitch 80 312 NVIDIA A100-SXM4-80GB
a100-pcie pcie 80 312 NVIDIA A100 80GB PCIe
a100-pcie pcie 40 312 NVIDIA A100-PCIE-40GB
a800 nvswitch 80 312 NVIDIA A800-SXM4-80GB
a100-pcie pcie 80 312 NVIDIA A800 80GB PCIe
a10 pcie 24 125 NVIDIA A10
a10 pcie 24 70 NVIDIA A10G
h100-pcie pcie 80 756 NVIDIA H100 PCIe
h100-nvl pcie 94 835 NVIDIA H100 NVL
h800 nvswitch 80 989 NVIDIA H800
h20 nvswitch 96 148 NVIDIA H20
h20 nvswitch 141 148 NVIDIA H20-3e
h200 nvswitch 141 989 NVIDIA H200
h100-nvl pcie 141 835 NVIDIA H200 NVL
gh200 mesh 96 989 NVIDIA GH200 480GB
gh200 mesh 144 989 NVIDIA GH200 144G HBM3e
b200 nvswitch 180 2250 NVIDIA B200
b300 nvswitch 269 2250 NVIDIA B300 SXM6 AC
gb300 nvswitch 278 2500 NVIDIA GB300
l4 pcie 24 121 NVIDIA L4
l40s pcie 48 362 NVIDIA L40S
rtx3090 pcie 24 71 NVIDIA GeForce RTX 3090
rtx5090 pcie 32 209.5 NVIDIA GeForce RTX 5090
rtxpro6000 pcie 96 500 NVIDIA RTX PRO 6000 Blackwell Server Edition
mi250x links 64 191.5 AMD Instinct MI250X/MI250
mi325x mesh 256 1307 AMD Instinct MI325X
mi355x mesh 288 2500 AMD Instinct MI355X
DEVICES
check "the assumed GPU is named" grep 'assumed the GPU h100 .*NVIDIA H100 80GB HBM3' plain.err
log all_reduce busbw=12 device='NVIDIA L40' >unknown.log
check "an unknown device" refused '"NVIDIA L40" is not a known GPU' calibrate unknown.log
log all_reduce busbw=12 device='NVIDIA GeForce RTX 3090 Ti' >near.log
check "a relative of a known one" says 'only the nearest' near.log
check "another GPU than the platform's" says 'measured on the GPU h100 .* has h200' plain.log --set gpu=h200

# Hosts.
log all_gather per_host=4 busbw=650 device='NVIDIA GB200' >trays.log
log all_gather busbw=650 device='NVIDIA GB200' >one-host.log
simshard calibrate one-host.log --platform gb200-nvl72 >rack.json 2>rack.err
check "trays of a rack are one node" same_fit rack.json trays.log --platform gb200-nvl72
check "also without a platform" holds '.gpus_per_node == 72' calibrate trays.log
after 'export NCCL_MNNVL_ENABLE=0' <trays.log >apart.log
check "unless NVLink between them is off" refused nic_bandwidth calibrate apart.log \
    --platform gb200-nvl72 --set nic_bandwidth=null
log all_gather per_host=4 busbw=100 >halves.log
check "half-used hosts stay two nodes" \
    holds '.calibration | .network_rate < 0.7 and .intra_rate > 0.9' calibrate halves.log --platform dgx-h100
finish
