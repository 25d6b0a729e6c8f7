#!/usr/bin/env bash
# Users' XML platforms: what is honoured, what gets a warning, and what is refused.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

# An ideal all_reduce of 1 GB puts 2 (n - 1) / n GB on each edge of its ring.
all_reduce=(--set platform=p.xml --set collective.op=all_reduce --set collective.bytes=1GB
    --set comm.model=ideal)

write_platform() {
    printf '%s\n' '<?xml version="1.0"?>' \
        '<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">' \
        '<platform version="4.1">' "$1" '</platform>' >p.xml
}

# takes NAME SECONDS XML
takes() {
    write_platform "$3"
    check "$1" holds ".points[0].time_s / ($2) - 1 | fabs < 1e-6" "${all_reduce[@]}"
}

# xml_refused PATTERN XML
xml_refused() {
    write_platform "$2"
    check "the platform ${2:0:300}" refused "p.xml.*$1" "${all_reduce[@]}"
}

# cluster ATTRIBUTES: four hosts with 1 GB/s each way.
cluster() {
    echo "<cluster id='c' prefix='n' suffix='' radical='0-3' speed='100Tf' bw='1GBps' lat='0s' $1/>"
}

# pair ROUTING CONTENT: a zone with the hosts a and b.
pair() {
    echo "<zone id='z' routing='$1'><host id='a' speed='1Tf'/><host id='b' speed='1Tf'/>$2</zone>"
}

# link ATTRIBUTES [BANDWIDTH]
link() {
    echo "<link id='l' bandwidth='${2:-1GBps}' latency='0s' $1/>"
}

route="<route src='a' dst='b'><link_ctn id='l' direction='UP'/></route>"
plain_route=${route/ direction=\'UP\'/}
two_hops="<router id='r'/>$(link '')<link id='m' bandwidth='9GBps' latency='0s'/>
    <route src='a' dst='r'><link_ctn id='l'/></route><route src='r' dst='b'><link_ctn id='m'/></route>"

takes "a shared link carries both directions" 2 "$(pair Full "$(link '')$plain_route")"
takes "SPLITDUPLEX" 1 "$(pair Full "$(link "sharing_policy='SPLITDUPLEX'")$route")"
takes "FATPIPE" 1 "$(pair Full "$(link "sharing_policy='FATPIPE'")$plain_route")"
for routing in Floyd Dijkstra DijkstraCache; do
    takes "a route that $routing finds" 2 "$(pair "$routing" "$two_hops")"
done
takes "a cluster" 1.5 "$(cluster '')"
takes "with a backbone" '4 * 1.5' "$(cluster "bb_bw='1GBps' bb_lat='0s'")"
takes "with a FATPIPE backbone" '1.5 / 0.5' \
    "$(cluster "bb_bw='0.5GBps' bb_lat='0s' bb_sharing_policy='FATPIPE'")"
takes "a torus" 1.5 "$(cluster "topology='TORUS' topo_parameters='4'")"
takes "a fat tree" 1.5 "$(cluster "topology='FAT_TREE' topo_parameters='2;2,2;1,1;1,1'")"
check "training with no props says what it assumes" holds '.points[0] | .gpus == 4 and
    .status == "ok" and (.message | test("simshard.gpu"))' --set platform=p.xml --set model=gpt2
check "more GPUs than hosts" refused "XML platform's 4" "${all_reduce[@]}" --set gpus=5
check "a key on an XML platform" refused 'cannot be set on the XML' \
    "${all_reduce[@]}" --set platform.nic_bandwidth=1GBps

xml_refused 'line [45]' "<zone id='z' routing='Full'><host id='a'"
xml_refused 'line 4' "<machine/>"
xml_refused 'host' "<zone id='z' routing='Full'/>"
xml_refused "second host named 'a'" "$(pair Full "<host id='a' speed='1Tf'/>")"
xml_refused 'not found: l' "$(pair Full "$plain_route")"
xml_refused 'unknown unit' "$(pair Full "$(link '' 1Gfoo)$plain_route")"
for bandwidth in 0Bps 400; do
    xml_refused 'link l needs .*unit' "$(pair Full "$(link '' "$bandwidth")$plain_route")"
done
for routing in Full Floyd None; do
    xml_refused 'no route from host a to host b' "$(pair "$routing" '')"
done
xml_refused 'no route from host b to host a' \
    "$(pair Full "$(link '')${plain_route/>/ symmetrical=\'NO\'>}")"
check "plan finds a missing route too" refused 'no route' plan "${all_reduce[@]}"
xml_refused '<prop>: .*did you mean "h100"' \
    "<zone id='z' routing='Full'><prop id='simshard.gpu' value='h10'/><host id='a' speed='1Tf'/></zone>"
: >p.xml
check "an empty platform" refused 'p.xml' "${all_reduce[@]}"
check "and in the platform command" refused 'p.xml' platform p.xml

# plain [HOST_ATTRIBUTES [LINK_ATTRIBUTES [HOST_CONTENT]]]: a and b on one shared link, so 2 s.
plain() {
    echo "<zone id='z' routing='Full'><host id='a' speed='1Tf'/>
        <host id='b' speed='1Tf' ${1:-}>${3:-}</host>$(link "${2:-}")$plain_route</zone>"
}

# prop NAME VALUE
prop() {
    echo "<prop id='$1' value='$2'/>"
}

# zone CONTENT
zone() {
    echo "<zone id='top' routing='Full'>$1</zone>"
}

# warns PATTERN SECONDS XML
warns() {
    takes "the time despite $1" "$2" "$3"
    check "a warning on $1" holds ".points[0].message // \"\" | test(\"$1\")" "${all_reduce[@]}"
}

# quiet NAME XML
quiet() {
    write_platform "$2"
    check "no warning on $1" holds '.points[0] | .status == "ok" and (.message // "") == ""' \
        "${all_reduce[@]}"
}

# The first lines, and forms that SimGrid has always read though XML forbids them.
echo "<platform version='4.1'>$(plain)</platform>" >p.xml
check "no DOCTYPE" refused 'line 1: .*add the line <!DOCTYPE platform SYSTEM' "${all_reduce[@]}"
echo '<system version="1"><cpu/></system>' >p.xml
check "other XML" refused 'expected <platform>, not <system>' "${all_reduce[@]}"
write_platform "$(plain)"
sed "s/ version=\"4.1\"//" p.xml >unversioned.xml
check "no version" refused 'line 3: expected <platform version="4.1">' platform unversioned.xml
printf '%s\n' '<!-- a licence -->' "<?xml version='1.0' encoding='UTF-8' standalone='no'?>" \
    '<!DOCTYPE platform SYSTEM "simgrid.dtd">' "<platform version='4.1'><!-- it's --gpus 2 -->" \
    "$(plain | sed "s/' speed/'speed/")</platform>" >p.xml
check "loose XML" holds '.points[0].time_s - 2 | fabs < 1e-6' "${all_reduce[@]}"
xml_refused 'line 7' "<!-- two
    lines --><config>
    $(prop tracing yes)</config>
    <zone id='z' routing='Full'><host id='a' speed='1Tfoo'/></zone>"
xml_refused 'line 5: a second zone' "$(cluster '')
    $(cluster '')"

# Props
two_per_node=$(prop simshard.gpus_per_node 2)
# with_props CONTENT: the cluster, with this inside.
with_props() {
    cluster '' | sed 's|/>$|>|'
    echo "$1</cluster>"
}
for xml in "$(zone "$two_per_node$(cluster '')")" "$(with_props "$two_per_node")" \
    "$(zone "$(with_props "$two_per_node")")" "$(zone "$two_per_node$(with_props "$two_per_node")")"; do
    quiet "$xml" "$xml"
    check "and it makes two nodes" holds '[.ranks[].node] == [0, 0, 1, 1]' plan "${all_reduce[@]}"
done
quiet "a matrix of several lines on hosts" "$(zone "$(with_props "$(prop simshard.links '[["X", "NV2"],
    ["NV2", "X"]]')")")"
write_platform "$(zone "$(prop simshard.gpu_memory 1GB)$(cluster '')")"
check "a prop decides what fits" holds '.points[0].status == "oom"' --set platform=p.xml --set model=gpt2
for id in simshard.gpu_per_node simshrad.gpus_per_node Simshard.GPUS_PER_NODE simshard_gpus_per_node \
    simshard.platform.gpus_per_node; do
    xml_refused 'line 4: .*did you mean "simshard.gpus_per_node"' "$(zone "$(prop $id 2)$(cluster '')")"
done
xml_refused 'line 5: .*did you mean "simshard.gpu_memory"' "$(plain '' '' "$(prop simshard.gpu_memroy 1GB)")"
xml_refused 'unknown prop "simshard.base"; expected' "$(zone "$(prop simshard.base dgx-h100)$(cluster '')")"
xml_refused 'set gpus in the scenario' "$(zone "$(prop simshard.gpus 2)$(cluster '')")"
small=$(prop simshard.gpu_memory 1GB)
big=$(prop simshard.gpu_memory 900GB)
# has_capacity NAME BYTES XML: of the GPU with least room.
has_capacity() {
    write_platform "$3"
    check "$1" holds ".points[0].hbm_capacity_bytes == $2" --set platform=p.xml --set model=gpt2
}
has_capacity "a prop on the second host" 1e9 "$(plain '' '' "$small")"
has_capacity "a cluster's prop wins over its zone's" 1e9 "$(zone "$big$(with_props "$small")")"
has_capacity "also if it gives more" 900e9 "$(zone "$small$(with_props "$big")")"
has_capacity "a prop on an inner zone" 1e9 "$(zone "$(plain | sed "1s|>|>$small|")")"
has_capacity "an inner GPU brings its own memory" '40 * 1073741824' \
    "$(zone "$big$(with_props "$(prop simshard.gpu a100-40gb)")")"
has_capacity "a prop on a fat tree" 1e9 \
    "$(zone "$(with_props "$small" | sed "1s|>| topology='FAT_TREE' topo_parameters='2;2,2;1,1;1,1'>|")")"
has_capacity "one small GPU in a node" 1e9 "$(zone "$big$two_per_node$(plain '' '' "$small")")"
check "and the message names it" holds '.points[0].message | test("GPU 1 needs")' \
    --set platform=p.xml --set model=gpt2
# on_first CONTENT: a and b, with this in a.
on_first() {
    plain | sed "1s|/>|>$1</host>|"
}
has_capacity "the first host's memory is not the others'" '81559 * 1048576' \
    "$(zone "$(prop simshard.gpu h100)$(on_first "$big")")"
warns 'gpus_per_node 2 .*also taken for the hosts that have none' 2 "$(on_first "$two_per_node")"
check "which makes one node" holds '[.ranks[].node] == [0, 0]' plan "${all_reduce[@]}"
warns 'fabric roce .*put it on the outermost zone' 2 "$(plain '' '' "$(prop simshard.fabric roce)")"
warns 'fabric roce .*all hosts have the efa of line 4' 2 \
    "$(zone "$(prop simshard.fabric efa)$(plain '' '' "$(prop simshard.fabric roce)")")"
warns 'host_memory 1TB .*no effect on host b' 2 \
    "$(zone "$two_per_node$(plain '' '' "$(prop simshard.host_memory 1TB)")")"
xml_refused 'host b has simshard.gpus_per_node 1, but lies in the node of 2 that starts at host a' \
    "$(zone "$two_per_node$(plain '' '' "$(prop simshard.gpus_per_node 1)")")"
xml_refused 'line 5: <prop>: .*lack its unit' "$(plain '' '' "$(prop simshard.gpu_memory 40)")"
xml_refused 'host h64: .*limited to 64 types' "$(zone "$(seq 0 64 |
    sed "s|.*|<host id='h&' speed='1Tf'>$(prop simshard.host_memory '1&GB')</host>|")")"
warns 'nodes .*no effect' 2 "$(zone "$(prop simshard.nodes '[{"gpu": "l4"}]')$(plain)")"
warns 'tiers .*no effect' 2 "$(zone "$(prop simshard.tiers '[{"nodes": 1}]')$(plain)")"
warns 'gpu_memory 1GB .*no effect' 2 "<config>$small</config>$(plain)"
for key in nic_bandwidth intra_bandwidth; do
    warns "$key .*no effect" 1.5 "$(zone "$(prop simshard.$key 7GBps)$(cluster '')")"
done
quiet "an intra_bandwidth that links have" "$(zone "$(prop simshard.intra_bandwidth 1GBps)$(cluster '')")"
warns 'gpus_per_node .*unless its id starts' 1.5 "$(zone "$(prop gpus_per_node 2)$(cluster '')")"

# Profiles, traces and settings
echo '0 0.5' >half.txt
printf '0 0.5e9\n1 1e9\n' >rate.txt
echo '0 0.25' >latency.txt
echo '0 0' >off.txt
warns 'bandwidth_file .*time 0' 4 "$(plain '' "bandwidth_file='rate.txt'")"
warns 'latency_file .*time 0' '2 + 2 * 0.25' "$(plain '' "latency_file='latency.txt'")"
warns 'state_file .*stays on' 2 "$(plain "state_file='off.txt'")"
warns 'state_file .*stays on' 2 "$(plain '' "state_file='off.txt'")"
xml_refused 'gone.txt' "$(plain "speed_file='gone.txt'")"
xml_refused 'host b needs a speed above 0' "$(plain "speed_file='off.txt'")"
xml_refused "attribute .state" "$(plain "state='OFF'")"
warns 'trace, trace_connect .*not simulated' 2 "$(plain)<trace id='t' periodicity='1'># it's slow
    0 1e8</trace><trace_connect kind='BANDWIDTH' trace='t' element='l'/>"
warns 'network/bandwidth-factor, network/model .*<config>' 2 \
    "<config>$(prop network/bandwidth-factor 0.5)$(prop network/model Constant)</config>$(plain)"
check "the platform command warns too" grep -q bandwidth-factor <(simshard platform p.xml 2>&1 >/dev/null)

# gpt2_time HOST_ATTRIBUTES: with these in place of the speed of b.
gpt2_time() {
    write_platform "$(plain | sed "s/id='b' speed='1Tf'/id='b' $1/")"
    simshard --set platform=p.xml --set model=gpt2 --json | jq '.points[0].time_s'
}
half_speed=$(gpt2_time "speed='0.5Tf'")
check "a slower host takes longer" test "$half_speed" != "$(gpt2_time "speed='1Tf'")"
for attributes in "speed='1Tf' speed_file='half.txt'" "speed='1Tf,0.5Tf' pstate='1'" "speed='0.125Tf' core='4'"; do
    check "$attributes is half the speed" test "$(gpt2_time "$attributes")" = "$half_speed"
done

# Two steps, each across 5 ms of distance and heights of 1 and 2 ms.
peers="<zone id='z' routing='Vivaldi'>
    <peer id='a' speed='1Tf' bw_in='1GBps' bw_out='1GBps' coordinates='0 0 1'/>
    <peer id='b' speed='1Tf' bw_in='1GBps' bw_out='1GBps' coordinates='3 4 2'/></zone>"
takes "Vivaldi's latency" '1 + 2 * 0.008' "$peers"
quiet "coordinates that count" "$peers"
warns "lat .*third coordinate" '1 + 2 * 0.008' "${peers/coordinates/lat=\'1s\' coordinates}"
warns 'coordinates .*Vivaldi' 2 "$(plain "coordinates='3 4 2'")"
warns WIFI 2 "$(plain '' "sharing_policy='WIFI'")"
warns 'FATPIPE links SHARED' 3 "$(cluster "sharing_policy='FATPIPE'")"
warns 'bb_bw .*backbone' 1.5 "$(cluster "topology='TORUS' topo_parameters='4' bb_bw='1MBps'")"
warns 'radical .*left out' '4 / 3' "$(cluster "topology='TORUS' topo_parameters='3'")"
warns 'disk .*not simulated' 2 "$(plain '' '' "<disk id='d' read_bw='1MBps' write_bw='1MBps'/>")"

# A folder whose name SimGrid's options cannot hold
mkdir -p 'my files, new' elsewhere
write_platform "<config>$(prop tracing yes)$(prop tracing/platform yes)</config>
    $(plain '' "bandwidth_file='own rate.txt'")"
mv p.xml 'my files, new'
cp rate.txt 'my files, new/own rate.txt'
cd elsewhere || exit 1
check "a profile beside its platform" holds '.points[0].time_s - 4 | fabs < 1e-6' "${all_reduce[@]}" \
    --set 'platform=../my files, new/p.xml'
cd ..
check "no trace file" test -z "$(find . -name '*.trace')"

# Limits, however the size is spelt
# sized RADICAL [TOPOLOGY PARAMETERS]
sized() {
    cluster "topology='${2:-FLAT}' topo_parameters='${3:-}'" | sed "s/0-3/$1/"
}
hosts='limit of 1048576 hosts'
for radical in 0-1048576 '0-599999, 600000-1199999' 0-99999999999999999999; do
    xml_refused "$hosts" "$(sized "$radical")"
done
xml_refused "$hosts" "$(zone "$(yes "$(sized 0-999)" | head -n 1049)")"
xml_refused "$hosts" "<zone id='z' routing='Cluster'>$(sized 0-2000000 | sed s/cluster/cabinet/)</zone>"
xml_refused "$hosts" "$(sized 0-3 TORUS 128,128,128)"
xml_refused "$hosts" "$(sized 0-3 FAT_TREE '2;2048,2048;1,1;1,1')"
xml_refused "$hosts" "$(sized 0-3 DRAGONFLY '64,1;8,1;8,1;512')"
xml_refused 'limit of 4194304 links' "$(sized 0-3 FAT_TREE '2;2,2;1,2;1,2000000')"
xml_refused 'limit of 4194304 links' "$(sized 0-4095 DRAGONFLY '1,1;1,1;4096,1;1')"
xml_refused 'limit of 268435456 pairs' "$(sized 0-131071 FAT_TREE '2;2,65536;1,1;1,1')"
xml_refused 'limit of 2147483646' "$(sized 2147483647)"
xml_refused 'limit of 268435456 pairs' "$(pair Full "$(seq -f "<router id='r%g'/>" 16383)")"
xml_refused 'limit of 4096 hosts' "$(pair Floyd "$(seq -f "<router id='r%g'/>" 4095)")"
xml_refused 'limit of 256 levels' "$(seq -f "<zone id='z%g' routing='Full'>" 300)"
for radical in 3-0 0..3 '0-3,'; do
    xml_refused 'radical .* is not valid' "$(sized "$radical")"
done
xml_refused 'topo_parameters "2x2" is not valid' "$(sized 0-3 TORUS 2x2)"

# A V100's NVLink carries 25 GB/s, however few of them half a board uses.
check 'the XML of half a cube mesh' grep -q '"nvlink-0-1" bandwidth="25000000000Bps"' \
    <(simshard platform dgx-h100 --set gpu=v100 --set gpus_per_node=4)
finish
