<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
<zone id="cluster" routing="Full">
  <prop id="simshard.description" value="NVIDIA DGX H100: 8 GPUs on NVSwitch, 8 x 400 Gb/s InfiniBand"/>
  <prop id="simshard.gpu" value="h100"/>
  <prop id="simshard.gpu_memory" value="85520809984"/>
  <prop id="simshard.gpu_memory_bandwidth" value="3350000000000"/>
  <prop id="simshard.host_memory" value="2199023255552"/>
  <prop id="simshard.host_bandwidth" value="64000000000"/>
  <prop id="simshard.gpus_per_node" value="8"/>
  <prop id="simshard.intra" value="nvswitch"/>
  <prop id="simshard.nics_per_node" value="8"/>
  <prop id="simshard.fabric" value="infiniband"/>
  <zone id="network" routing="Full">
    <!-- Stands for a non-blocking switch: a route cannot be empty. -->
    <link id="switch" bandwidth="1e30Bps" latency="0s" sharing_policy="FATPIPE"/>
  </zone>
  <zone id="node0" routing="Full">
    <host id="gpu0" speed="989000000000000f"/>
    <host id="gpu1" speed="989000000000000f"/>
    <host id="gpu2" speed="989000000000000f"/>
    <host id="gpu3" speed="989000000000000f"/>
    <host id="gpu4" speed="989000000000000f"/>
    <host id="gpu5" speed="989000000000000f"/>
    <host id="gpu6" speed="989000000000000f"/>
    <host id="gpu7" speed="989000000000000f"/>
    <router id="node0-gate"/>
    <link id="gpu0-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu0-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu1-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu1-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu2-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu2-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu3-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu3-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu4-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu4-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu5-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu5-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu6-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu6-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu7-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu7-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu0-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu0-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu1-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu1-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu2-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu2-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu3-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu3-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu4-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu4-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu5-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu5-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu6-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu6-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu7-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu7-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="nic0-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic0-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic1-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic1-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic2-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic2-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic3-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic3-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic4-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic4-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic5-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic5-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic6-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic6-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic7-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic7-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <route src="gpu0" dst="gpu1" symmetrical="NO"><link_ctn id="gpu0-nvlink-out"/><link_ctn id="gpu1-nvlink-in"/></route>
    <route src="gpu0" dst="gpu2" symmetrical="NO"><link_ctn id="gpu0-nvlink-out"/><link_ctn id="gpu2-nvlink-in"/></route>
    <route src="gpu0" dst="gpu3" symmetrical="NO"><link_ctn id="gpu0-nvlink-out"/><link_ctn id="gpu3-nvlink-in"/></route>
    <route src="gpu0" dst="gpu4" symmetrical="NO"><link_ctn id="gpu0-nvlink-out"/><link_ctn id="gpu4-nvlink-in"/></route>
    <route src="gpu0" dst="gpu5" symmetrical="NO"><link_ctn id="gpu0-nvlink-out"/><link_ctn id="gpu5-nvlink-in"/></route>
    <route src="gpu0" dst="gpu6" symmetrical="NO"><link_ctn id="gpu0-nvlink-out"/><link_ctn id="gpu6-nvlink-in"/></route>
    <route src="gpu0" dst="gpu7" symmetrical="NO"><link_ctn id="gpu0-nvlink-out"/><link_ctn id="gpu7-nvlink-in"/></route>
    <route src="gpu0" dst="node0-gate" symmetrical="NO"><link_ctn id="gpu0-pcie-out"/><link_ctn id="nic0-out"/></route>
    <route dst="gpu0" src="node0-gate" symmetrical="NO"><link_ctn id="nic0-in"/><link_ctn id="gpu0-pcie-in"/></route>
    <route src="gpu1" dst="gpu0" symmetrical="NO"><link_ctn id="gpu1-nvlink-out"/><link_ctn id="gpu0-nvlink-in"/></route>
    <route src="gpu1" dst="gpu2" symmetrical="NO"><link_ctn id="gpu1-nvlink-out"/><link_ctn id="gpu2-nvlink-in"/></route>
    <route src="gpu1" dst="gpu3" symmetrical="NO"><link_ctn id="gpu1-nvlink-out"/><link_ctn id="gpu3-nvlink-in"/></route>
    <route src="gpu1" dst="gpu4" symmetrical="NO"><link_ctn id="gpu1-nvlink-out"/><link_ctn id="gpu4-nvlink-in"/></route>
    <route src="gpu1" dst="gpu5" symmetrical="NO"><link_ctn id="gpu1-nvlink-out"/><link_ctn id="gpu5-nvlink-in"/></route>
    <route src="gpu1" dst="gpu6" symmetrical="NO"><link_ctn id="gpu1-nvlink-out"/><link_ctn id="gpu6-nvlink-in"/></route>
    <route src="gpu1" dst="gpu7" symmetrical="NO"><link_ctn id="gpu1-nvlink-out"/><link_ctn id="gpu7-nvlink-in"/></route>
    <route src="gpu1" dst="node0-gate" symmetrical="NO"><link_ctn id="gpu1-pcie-out"/><link_ctn id="nic1-out"/></route>
    <route dst="gpu1" src="node0-gate" symmetrical="NO"><link_ctn id="nic1-in"/><link_ctn id="gpu1-pcie-in"/></route>
    <route src="gpu2" dst="gpu0" symmetrical="NO"><link_ctn id="gpu2-nvlink-out"/><link_ctn id="gpu0-nvlink-in"/></route>
    <route src="gpu2" dst="gpu1" symmetrical="NO"><link_ctn id="gpu2-nvlink-out"/><link_ctn id="gpu1-nvlink-in"/></route>
    <route src="gpu2" dst="gpu3" symmetrical="NO"><link_ctn id="gpu2-nvlink-out"/><link_ctn id="gpu3-nvlink-in"/></route>
    <route src="gpu2" dst="gpu4" symmetrical="NO"><link_ctn id="gpu2-nvlink-out"/><link_ctn id="gpu4-nvlink-in"/></route>
    <route src="gpu2" dst="gpu5" symmetrical="NO"><link_ctn id="gpu2-nvlink-out"/><link_ctn id="gpu5-nvlink-in"/></route>
    <route src="gpu2" dst="gpu6" symmetrical="NO"><link_ctn id="gpu2-nvlink-out"/><link_ctn id="gpu6-nvlink-in"/></route>
    <route src="gpu2" dst="gpu7" symmetrical="NO"><link_ctn id="gpu2-nvlink-out"/><link_ctn id="gpu7-nvlink-in"/></route>
    <route src="gpu2" dst="node0-gate" symmetrical="NO"><link_ctn id="gpu2-pcie-out"/><link_ctn id="nic2-out"/></route>
    <route dst="gpu2" src="node0-gate" symmetrical="NO"><link_ctn id="nic2-in"/><link_ctn id="gpu2-pcie-in"/></route>
    <route src="gpu3" dst="gpu0" symmetrical="NO"><link_ctn id="gpu3-nvlink-out"/><link_ctn id="gpu0-nvlink-in"/></route>
    <route src="gpu3" dst="gpu1" symmetrical="NO"><link_ctn id="gpu3-nvlink-out"/><link_ctn id="gpu1-nvlink-in"/></route>
    <route src="gpu3" dst="gpu2" symmetrical="NO"><link_ctn id="gpu3-nvlink-out"/><link_ctn id="gpu2-nvlink-in"/></route>
    <route src="gpu3" dst="gpu4" symmetrical="NO"><link_ctn id="gpu3-nvlink-out"/><link_ctn id="gpu4-nvlink-in"/></route>
    <route src="gpu3" dst="gpu5" symmetrical="NO"><link_ctn id="gpu3-nvlink-out"/><link_ctn id="gpu5-nvlink-in"/></route>
    <route src="gpu3" dst="gpu6" symmetrical="NO"><link_ctn id="gpu3-nvlink-out"/><link_ctn id="gpu6-nvlink-in"/></route>
    <route src="gpu3" dst="gpu7" symmetrical="NO"><link_ctn id="gpu3-nvlink-out"/><link_ctn id="gpu7-nvlink-in"/></route>
    <route src="gpu3" dst="node0-gate" symmetrical="NO"><link_ctn id="gpu3-pcie-out"/><link_ctn id="nic3-out"/></route>
    <route dst="gpu3" src="node0-gate" symmetrical="NO"><link_ctn id="nic3-in"/><link_ctn id="gpu3-pcie-in"/></route>
    <route src="gpu4" dst="gpu0" symmetrical="NO"><link_ctn id="gpu4-nvlink-out"/><link_ctn id="gpu0-nvlink-in"/></route>
    <route src="gpu4" dst="gpu1" symmetrical="NO"><link_ctn id="gpu4-nvlink-out"/><link_ctn id="gpu1-nvlink-in"/></route>
    <route src="gpu4" dst="gpu2" symmetrical="NO"><link_ctn id="gpu4-nvlink-out"/><link_ctn id="gpu2-nvlink-in"/></route>
    <route src="gpu4" dst="gpu3" symmetrical="NO"><link_ctn id="gpu4-nvlink-out"/><link_ctn id="gpu3-nvlink-in"/></route>
    <route src="gpu4" dst="gpu5" symmetrical="NO"><link_ctn id="gpu4-nvlink-out"/><link_ctn id="gpu5-nvlink-in"/></route>
    <route src="gpu4" dst="gpu6" symmetrical="NO"><link_ctn id="gpu4-nvlink-out"/><link_ctn id="gpu6-nvlink-in"/></route>
    <route src="gpu4" dst="gpu7" symmetrical="NO"><link_ctn id="gpu4-nvlink-out"/><link_ctn id="gpu7-nvlink-in"/></route>
    <route src="gpu4" dst="node0-gate" symmetrical="NO"><link_ctn id="gpu4-pcie-out"/><link_ctn id="nic4-out"/></route>
    <route dst="gpu4" src="node0-gate" symmetrical="NO"><link_ctn id="nic4-in"/><link_ctn id="gpu4-pcie-in"/></route>
    <route src="gpu5" dst="gpu0" symmetrical="NO"><link_ctn id="gpu5-nvlink-out"/><link_ctn id="gpu0-nvlink-in"/></route>
    <route src="gpu5" dst="gpu1" symmetrical="NO"><link_ctn id="gpu5-nvlink-out"/><link_ctn id="gpu1-nvlink-in"/></route>
    <route src="gpu5" dst="gpu2" symmetrical="NO"><link_ctn id="gpu5-nvlink-out"/><link_ctn id="gpu2-nvlink-in"/></route>
    <route src="gpu5" dst="gpu3" symmetrical="NO"><link_ctn id="gpu5-nvlink-out"/><link_ctn id="gpu3-nvlink-in"/></route>
    <route src="gpu5" dst="gpu4" symmetrical="NO"><link_ctn id="gpu5-nvlink-out"/><link_ctn id="gpu4-nvlink-in"/></route>
    <route src="gpu5" dst="gpu6" symmetrical="NO"><link_ctn id="gpu5-nvlink-out"/><link_ctn id="gpu6-nvlink-in"/></route>
    <route src="gpu5" dst="gpu7" symmetrical="NO"><link_ctn id="gpu5-nvlink-out"/><link_ctn id="gpu7-nvlink-in"/></route>
    <route src="gpu5" dst="node0-gate" symmetrical="NO"><link_ctn id="gpu5-pcie-out"/><link_ctn id="nic5-out"/></route>
    <route dst="gpu5" src="node0-gate" symmetrical="NO"><link_ctn id="nic5-in"/><link_ctn id="gpu5-pcie-in"/></route>
    <route src="gpu6" dst="gpu0" symmetrical="NO"><link_ctn id="gpu6-nvlink-out"/><link_ctn id="gpu0-nvlink-in"/></route>
    <route src="gpu6" dst="gpu1" symmetrical="NO"><link_ctn id="gpu6-nvlink-out"/><link_ctn id="gpu1-nvlink-in"/></route>
    <route src="gpu6" dst="gpu2" symmetrical="NO"><link_ctn id="gpu6-nvlink-out"/><link_ctn id="gpu2-nvlink-in"/></route>
    <route src="gpu6" dst="gpu3" symmetrical="NO"><link_ctn id="gpu6-nvlink-out"/><link_ctn id="gpu3-nvlink-in"/></route>
    <route src="gpu6" dst="gpu4" symmetrical="NO"><link_ctn id="gpu6-nvlink-out"/><link_ctn id="gpu4-nvlink-in"/></route>
    <route src="gpu6" dst="gpu5" symmetrical="NO"><link_ctn id="gpu6-nvlink-out"/><link_ctn id="gpu5-nvlink-in"/></route>
    <route src="gpu6" dst="gpu7" symmetrical="NO"><link_ctn id="gpu6-nvlink-out"/><link_ctn id="gpu7-nvlink-in"/></route>
    <route src="gpu6" dst="node0-gate" symmetrical="NO"><link_ctn id="gpu6-pcie-out"/><link_ctn id="nic6-out"/></route>
    <route dst="gpu6" src="node0-gate" symmetrical="NO"><link_ctn id="nic6-in"/><link_ctn id="gpu6-pcie-in"/></route>
    <route src="gpu7" dst="gpu0" symmetrical="NO"><link_ctn id="gpu7-nvlink-out"/><link_ctn id="gpu0-nvlink-in"/></route>
    <route src="gpu7" dst="gpu1" symmetrical="NO"><link_ctn id="gpu7-nvlink-out"/><link_ctn id="gpu1-nvlink-in"/></route>
    <route src="gpu7" dst="gpu2" symmetrical="NO"><link_ctn id="gpu7-nvlink-out"/><link_ctn id="gpu2-nvlink-in"/></route>
    <route src="gpu7" dst="gpu3" symmetrical="NO"><link_ctn id="gpu7-nvlink-out"/><link_ctn id="gpu3-nvlink-in"/></route>
    <route src="gpu7" dst="gpu4" symmetrical="NO"><link_ctn id="gpu7-nvlink-out"/><link_ctn id="gpu4-nvlink-in"/></route>
    <route src="gpu7" dst="gpu5" symmetrical="NO"><link_ctn id="gpu7-nvlink-out"/><link_ctn id="gpu5-nvlink-in"/></route>
    <route src="gpu7" dst="gpu6" symmetrical="NO"><link_ctn id="gpu7-nvlink-out"/><link_ctn id="gpu6-nvlink-in"/></route>
    <route src="gpu7" dst="node0-gate" symmetrical="NO"><link_ctn id="gpu7-pcie-out"/><link_ctn id="nic7-out"/></route>
    <route dst="gpu7" src="node0-gate" symmetrical="NO"><link_ctn id="nic7-in"/><link_ctn id="gpu7-pcie-in"/></route>
  </zone>
  <zone id="node1" routing="Full">
    <host id="gpu8" speed="989000000000000f"/>
    <host id="gpu9" speed="989000000000000f"/>
    <host id="gpu10" speed="989000000000000f"/>
    <host id="gpu11" speed="989000000000000f"/>
    <host id="gpu12" speed="989000000000000f"/>
    <host id="gpu13" speed="989000000000000f"/>
    <host id="gpu14" speed="989000000000000f"/>
    <host id="gpu15" speed="989000000000000f"/>
    <router id="node1-gate"/>
    <link id="gpu8-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu8-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu9-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu9-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu10-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu10-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu11-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu11-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu12-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu12-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu13-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu13-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu14-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu14-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu15-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu15-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu8-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu8-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu9-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu9-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu10-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu10-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu11-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu11-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu12-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu12-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu13-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu13-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu14-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu14-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu15-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu15-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="nic8-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic8-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic9-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic9-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic10-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic10-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic11-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic11-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic12-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic12-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic13-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic13-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic14-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic14-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic15-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic15-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <route src="gpu8" dst="gpu9" symmetrical="NO"><link_ctn id="gpu8-nvlink-out"/><link_ctn id="gpu9-nvlink-in"/></route>
    <route src="gpu8" dst="gpu10" symmetrical="NO"><link_ctn id="gpu8-nvlink-out"/><link_ctn id="gpu10-nvlink-in"/></route>
    <route src="gpu8" dst="gpu11" symmetrical="NO"><link_ctn id="gpu8-nvlink-out"/><link_ctn id="gpu11-nvlink-in"/></route>
    <route src="gpu8" dst="gpu12" symmetrical="NO"><link_ctn id="gpu8-nvlink-out"/><link_ctn id="gpu12-nvlink-in"/></route>
    <route src="gpu8" dst="gpu13" symmetrical="NO"><link_ctn id="gpu8-nvlink-out"/><link_ctn id="gpu13-nvlink-in"/></route>
    <route src="gpu8" dst="gpu14" symmetrical="NO"><link_ctn id="gpu8-nvlink-out"/><link_ctn id="gpu14-nvlink-in"/></route>
    <route src="gpu8" dst="gpu15" symmetrical="NO"><link_ctn id="gpu8-nvlink-out"/><link_ctn id="gpu15-nvlink-in"/></route>
    <route src="gpu8" dst="node1-gate" symmetrical="NO"><link_ctn id="gpu8-pcie-out"/><link_ctn id="nic8-out"/></route>
    <route dst="gpu8" src="node1-gate" symmetrical="NO"><link_ctn id="nic8-in"/><link_ctn id="gpu8-pcie-in"/></route>
    <route src="gpu9" dst="gpu8" symmetrical="NO"><link_ctn id="gpu9-nvlink-out"/><link_ctn id="gpu8-nvlink-in"/></route>
    <route src="gpu9" dst="gpu10" symmetrical="NO"><link_ctn id="gpu9-nvlink-out"/><link_ctn id="gpu10-nvlink-in"/></route>
    <route src="gpu9" dst="gpu11" symmetrical="NO"><link_ctn id="gpu9-nvlink-out"/><link_ctn id="gpu11-nvlink-in"/></route>
    <route src="gpu9" dst="gpu12" symmetrical="NO"><link_ctn id="gpu9-nvlink-out"/><link_ctn id="gpu12-nvlink-in"/></route>
    <route src="gpu9" dst="gpu13" symmetrical="NO"><link_ctn id="gpu9-nvlink-out"/><link_ctn id="gpu13-nvlink-in"/></route>
    <route src="gpu9" dst="gpu14" symmetrical="NO"><link_ctn id="gpu9-nvlink-out"/><link_ctn id="gpu14-nvlink-in"/></route>
    <route src="gpu9" dst="gpu15" symmetrical="NO"><link_ctn id="gpu9-nvlink-out"/><link_ctn id="gpu15-nvlink-in"/></route>
    <route src="gpu9" dst="node1-gate" symmetrical="NO"><link_ctn id="gpu9-pcie-out"/><link_ctn id="nic9-out"/></route>
    <route dst="gpu9" src="node1-gate" symmetrical="NO"><link_ctn id="nic9-in"/><link_ctn id="gpu9-pcie-in"/></route>
    <route src="gpu10" dst="gpu8" symmetrical="NO"><link_ctn id="gpu10-nvlink-out"/><link_ctn id="gpu8-nvlink-in"/></route>
    <route src="gpu10" dst="gpu9" symmetrical="NO"><link_ctn id="gpu10-nvlink-out"/><link_ctn id="gpu9-nvlink-in"/></route>
    <route src="gpu10" dst="gpu11" symmetrical="NO"><link_ctn id="gpu10-nvlink-out"/><link_ctn id="gpu11-nvlink-in"/></route>
    <route src="gpu10" dst="gpu12" symmetrical="NO"><link_ctn id="gpu10-nvlink-out"/><link_ctn id="gpu12-nvlink-in"/></route>
    <route src="gpu10" dst="gpu13" symmetrical="NO"><link_ctn id="gpu10-nvlink-out"/><link_ctn id="gpu13-nvlink-in"/></route>
    <route src="gpu10" dst="gpu14" symmetrical="NO"><link_ctn id="gpu10-nvlink-out"/><link_ctn id="gpu14-nvlink-in"/></route>
    <route src="gpu10" dst="gpu15" symmetrical="NO"><link_ctn id="gpu10-nvlink-out"/><link_ctn id="gpu15-nvlink-in"/></route>
    <route src="gpu10" dst="node1-gate" symmetrical="NO"><link_ctn id="gpu10-pcie-out"/><link_ctn id="nic10-out"/></route>
    <route dst="gpu10" src="node1-gate" symmetrical="NO"><link_ctn id="nic10-in"/><link_ctn id="gpu10-pcie-in"/></route>
    <route src="gpu11" dst="gpu8" symmetrical="NO"><link_ctn id="gpu11-nvlink-out"/><link_ctn id="gpu8-nvlink-in"/></route>
    <route src="gpu11" dst="gpu9" symmetrical="NO"><link_ctn id="gpu11-nvlink-out"/><link_ctn id="gpu9-nvlink-in"/></route>
    <route src="gpu11" dst="gpu10" symmetrical="NO"><link_ctn id="gpu11-nvlink-out"/><link_ctn id="gpu10-nvlink-in"/></route>
    <route src="gpu11" dst="gpu12" symmetrical="NO"><link_ctn id="gpu11-nvlink-out"/><link_ctn id="gpu12-nvlink-in"/></route>
    <route src="gpu11" dst="gpu13" symmetrical="NO"><link_ctn id="gpu11-nvlink-out"/><link_ctn id="gpu13-nvlink-in"/></route>
    <route src="gpu11" dst="gpu14" symmetrical="NO"><link_ctn id="gpu11-nvlink-out"/><link_ctn id="gpu14-nvlink-in"/></route>
    <route src="gpu11" dst="gpu15" symmetrical="NO"><link_ctn id="gpu11-nvlink-out"/><link_ctn id="gpu15-nvlink-in"/></route>
    <route src="gpu11" dst="node1-gate" symmetrical="NO"><link_ctn id="gpu11-pcie-out"/><link_ctn id="nic11-out"/></route>
    <route dst="gpu11" src="node1-gate" symmetrical="NO"><link_ctn id="nic11-in"/><link_ctn id="gpu11-pcie-in"/></route>
    <route src="gpu12" dst="gpu8" symmetrical="NO"><link_ctn id="gpu12-nvlink-out"/><link_ctn id="gpu8-nvlink-in"/></route>
    <route src="gpu12" dst="gpu9" symmetrical="NO"><link_ctn id="gpu12-nvlink-out"/><link_ctn id="gpu9-nvlink-in"/></route>
    <route src="gpu12" dst="gpu10" symmetrical="NO"><link_ctn id="gpu12-nvlink-out"/><link_ctn id="gpu10-nvlink-in"/></route>
    <route src="gpu12" dst="gpu11" symmetrical="NO"><link_ctn id="gpu12-nvlink-out"/><link_ctn id="gpu11-nvlink-in"/></route>
    <route src="gpu12" dst="gpu13" symmetrical="NO"><link_ctn id="gpu12-nvlink-out"/><link_ctn id="gpu13-nvlink-in"/></route>
    <route src="gpu12" dst="gpu14" symmetrical="NO"><link_ctn id="gpu12-nvlink-out"/><link_ctn id="gpu14-nvlink-in"/></route>
    <route src="gpu12" dst="gpu15" symmetrical="NO"><link_ctn id="gpu12-nvlink-out"/><link_ctn id="gpu15-nvlink-in"/></route>
    <route src="gpu12" dst="node1-gate" symmetrical="NO"><link_ctn id="gpu12-pcie-out"/><link_ctn id="nic12-out"/></route>
    <route dst="gpu12" src="node1-gate" symmetrical="NO"><link_ctn id="nic12-in"/><link_ctn id="gpu12-pcie-in"/></route>
    <route src="gpu13" dst="gpu8" symmetrical="NO"><link_ctn id="gpu13-nvlink-out"/><link_ctn id="gpu8-nvlink-in"/></route>
    <route src="gpu13" dst="gpu9" symmetrical="NO"><link_ctn id="gpu13-nvlink-out"/><link_ctn id="gpu9-nvlink-in"/></route>
    <route src="gpu13" dst="gpu10" symmetrical="NO"><link_ctn id="gpu13-nvlink-out"/><link_ctn id="gpu10-nvlink-in"/></route>
    <route src="gpu13" dst="gpu11" symmetrical="NO"><link_ctn id="gpu13-nvlink-out"/><link_ctn id="gpu11-nvlink-in"/></route>
    <route src="gpu13" dst="gpu12" symmetrical="NO"><link_ctn id="gpu13-nvlink-out"/><link_ctn id="gpu12-nvlink-in"/></route>
    <route src="gpu13" dst="gpu14" symmetrical="NO"><link_ctn id="gpu13-nvlink-out"/><link_ctn id="gpu14-nvlink-in"/></route>
    <route src="gpu13" dst="gpu15" symmetrical="NO"><link_ctn id="gpu13-nvlink-out"/><link_ctn id="gpu15-nvlink-in"/></route>
    <route src="gpu13" dst="node1-gate" symmetrical="NO"><link_ctn id="gpu13-pcie-out"/><link_ctn id="nic13-out"/></route>
    <route dst="gpu13" src="node1-gate" symmetrical="NO"><link_ctn id="nic13-in"/><link_ctn id="gpu13-pcie-in"/></route>
    <route src="gpu14" dst="gpu8" symmetrical="NO"><link_ctn id="gpu14-nvlink-out"/><link_ctn id="gpu8-nvlink-in"/></route>
    <route src="gpu14" dst="gpu9" symmetrical="NO"><link_ctn id="gpu14-nvlink-out"/><link_ctn id="gpu9-nvlink-in"/></route>
    <route src="gpu14" dst="gpu10" symmetrical="NO"><link_ctn id="gpu14-nvlink-out"/><link_ctn id="gpu10-nvlink-in"/></route>
    <route src="gpu14" dst="gpu11" symmetrical="NO"><link_ctn id="gpu14-nvlink-out"/><link_ctn id="gpu11-nvlink-in"/></route>
    <route src="gpu14" dst="gpu12" symmetrical="NO"><link_ctn id="gpu14-nvlink-out"/><link_ctn id="gpu12-nvlink-in"/></route>
    <route src="gpu14" dst="gpu13" symmetrical="NO"><link_ctn id="gpu14-nvlink-out"/><link_ctn id="gpu13-nvlink-in"/></route>
    <route src="gpu14" dst="gpu15" symmetrical="NO"><link_ctn id="gpu14-nvlink-out"/><link_ctn id="gpu15-nvlink-in"/></route>
    <route src="gpu14" dst="node1-gate" symmetrical="NO"><link_ctn id="gpu14-pcie-out"/><link_ctn id="nic14-out"/></route>
    <route dst="gpu14" src="node1-gate" symmetrical="NO"><link_ctn id="nic14-in"/><link_ctn id="gpu14-pcie-in"/></route>
    <route src="gpu15" dst="gpu8" symmetrical="NO"><link_ctn id="gpu15-nvlink-out"/><link_ctn id="gpu8-nvlink-in"/></route>
    <route src="gpu15" dst="gpu9" symmetrical="NO"><link_ctn id="gpu15-nvlink-out"/><link_ctn id="gpu9-nvlink-in"/></route>
    <route src="gpu15" dst="gpu10" symmetrical="NO"><link_ctn id="gpu15-nvlink-out"/><link_ctn id="gpu10-nvlink-in"/></route>
    <route src="gpu15" dst="gpu11" symmetrical="NO"><link_ctn id="gpu15-nvlink-out"/><link_ctn id="gpu11-nvlink-in"/></route>
    <route src="gpu15" dst="gpu12" symmetrical="NO"><link_ctn id="gpu15-nvlink-out"/><link_ctn id="gpu12-nvlink-in"/></route>
    <route src="gpu15" dst="gpu13" symmetrical="NO"><link_ctn id="gpu15-nvlink-out"/><link_ctn id="gpu13-nvlink-in"/></route>
    <route src="gpu15" dst="gpu14" symmetrical="NO"><link_ctn id="gpu15-nvlink-out"/><link_ctn id="gpu14-nvlink-in"/></route>
    <route src="gpu15" dst="node1-gate" symmetrical="NO"><link_ctn id="gpu15-pcie-out"/><link_ctn id="nic15-out"/></route>
    <route dst="gpu15" src="node1-gate" symmetrical="NO"><link_ctn id="nic15-in"/><link_ctn id="gpu15-pcie-in"/></route>
  </zone>
  <zone id="node2" routing="Full">
    <host id="gpu16" speed="989000000000000f"/>
    <host id="gpu17" speed="989000000000000f"/>
    <host id="gpu18" speed="989000000000000f"/>
    <host id="gpu19" speed="989000000000000f"/>
    <host id="gpu20" speed="989000000000000f"/>
    <host id="gpu21" speed="989000000000000f"/>
    <host id="gpu22" speed="989000000000000f"/>
    <host id="gpu23" speed="989000000000000f"/>
    <router id="node2-gate"/>
    <link id="gpu16-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu16-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu17-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu17-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu18-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu18-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu19-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu19-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu20-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu20-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu21-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu21-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu22-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu22-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu23-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu23-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu16-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu16-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu17-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu17-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu18-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu18-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu19-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu19-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu20-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu20-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu21-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu21-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu22-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu22-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu23-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu23-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="nic16-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic16-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic17-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic17-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic18-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic18-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic19-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic19-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic20-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic20-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic21-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic21-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic22-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic22-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic23-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic23-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <route src="gpu16" dst="gpu17" symmetrical="NO"><link_ctn id="gpu16-nvlink-out"/><link_ctn id="gpu17-nvlink-in"/></route>
    <route src="gpu16" dst="gpu18" symmetrical="NO"><link_ctn id="gpu16-nvlink-out"/><link_ctn id="gpu18-nvlink-in"/></route>
    <route src="gpu16" dst="gpu19" symmetrical="NO"><link_ctn id="gpu16-nvlink-out"/><link_ctn id="gpu19-nvlink-in"/></route>
    <route src="gpu16" dst="gpu20" symmetrical="NO"><link_ctn id="gpu16-nvlink-out"/><link_ctn id="gpu20-nvlink-in"/></route>
    <route src="gpu16" dst="gpu21" symmetrical="NO"><link_ctn id="gpu16-nvlink-out"/><link_ctn id="gpu21-nvlink-in"/></route>
    <route src="gpu16" dst="gpu22" symmetrical="NO"><link_ctn id="gpu16-nvlink-out"/><link_ctn id="gpu22-nvlink-in"/></route>
    <route src="gpu16" dst="gpu23" symmetrical="NO"><link_ctn id="gpu16-nvlink-out"/><link_ctn id="gpu23-nvlink-in"/></route>
    <route src="gpu16" dst="node2-gate" symmetrical="NO"><link_ctn id="gpu16-pcie-out"/><link_ctn id="nic16-out"/></route>
    <route dst="gpu16" src="node2-gate" symmetrical="NO"><link_ctn id="nic16-in"/><link_ctn id="gpu16-pcie-in"/></route>
    <route src="gpu17" dst="gpu16" symmetrical="NO"><link_ctn id="gpu17-nvlink-out"/><link_ctn id="gpu16-nvlink-in"/></route>
    <route src="gpu17" dst="gpu18" symmetrical="NO"><link_ctn id="gpu17-nvlink-out"/><link_ctn id="gpu18-nvlink-in"/></route>
    <route src="gpu17" dst="gpu19" symmetrical="NO"><link_ctn id="gpu17-nvlink-out"/><link_ctn id="gpu19-nvlink-in"/></route>
    <route src="gpu17" dst="gpu20" symmetrical="NO"><link_ctn id="gpu17-nvlink-out"/><link_ctn id="gpu20-nvlink-in"/></route>
    <route src="gpu17" dst="gpu21" symmetrical="NO"><link_ctn id="gpu17-nvlink-out"/><link_ctn id="gpu21-nvlink-in"/></route>
    <route src="gpu17" dst="gpu22" symmetrical="NO"><link_ctn id="gpu17-nvlink-out"/><link_ctn id="gpu22-nvlink-in"/></route>
    <route src="gpu17" dst="gpu23" symmetrical="NO"><link_ctn id="gpu17-nvlink-out"/><link_ctn id="gpu23-nvlink-in"/></route>
    <route src="gpu17" dst="node2-gate" symmetrical="NO"><link_ctn id="gpu17-pcie-out"/><link_ctn id="nic17-out"/></route>
    <route dst="gpu17" src="node2-gate" symmetrical="NO"><link_ctn id="nic17-in"/><link_ctn id="gpu17-pcie-in"/></route>
    <route src="gpu18" dst="gpu16" symmetrical="NO"><link_ctn id="gpu18-nvlink-out"/><link_ctn id="gpu16-nvlink-in"/></route>
    <route src="gpu18" dst="gpu17" symmetrical="NO"><link_ctn id="gpu18-nvlink-out"/><link_ctn id="gpu17-nvlink-in"/></route>
    <route src="gpu18" dst="gpu19" symmetrical="NO"><link_ctn id="gpu18-nvlink-out"/><link_ctn id="gpu19-nvlink-in"/></route>
    <route src="gpu18" dst="gpu20" symmetrical="NO"><link_ctn id="gpu18-nvlink-out"/><link_ctn id="gpu20-nvlink-in"/></route>
    <route src="gpu18" dst="gpu21" symmetrical="NO"><link_ctn id="gpu18-nvlink-out"/><link_ctn id="gpu21-nvlink-in"/></route>
    <route src="gpu18" dst="gpu22" symmetrical="NO"><link_ctn id="gpu18-nvlink-out"/><link_ctn id="gpu22-nvlink-in"/></route>
    <route src="gpu18" dst="gpu23" symmetrical="NO"><link_ctn id="gpu18-nvlink-out"/><link_ctn id="gpu23-nvlink-in"/></route>
    <route src="gpu18" dst="node2-gate" symmetrical="NO"><link_ctn id="gpu18-pcie-out"/><link_ctn id="nic18-out"/></route>
    <route dst="gpu18" src="node2-gate" symmetrical="NO"><link_ctn id="nic18-in"/><link_ctn id="gpu18-pcie-in"/></route>
    <route src="gpu19" dst="gpu16" symmetrical="NO"><link_ctn id="gpu19-nvlink-out"/><link_ctn id="gpu16-nvlink-in"/></route>
    <route src="gpu19" dst="gpu17" symmetrical="NO"><link_ctn id="gpu19-nvlink-out"/><link_ctn id="gpu17-nvlink-in"/></route>
    <route src="gpu19" dst="gpu18" symmetrical="NO"><link_ctn id="gpu19-nvlink-out"/><link_ctn id="gpu18-nvlink-in"/></route>
    <route src="gpu19" dst="gpu20" symmetrical="NO"><link_ctn id="gpu19-nvlink-out"/><link_ctn id="gpu20-nvlink-in"/></route>
    <route src="gpu19" dst="gpu21" symmetrical="NO"><link_ctn id="gpu19-nvlink-out"/><link_ctn id="gpu21-nvlink-in"/></route>
    <route src="gpu19" dst="gpu22" symmetrical="NO"><link_ctn id="gpu19-nvlink-out"/><link_ctn id="gpu22-nvlink-in"/></route>
    <route src="gpu19" dst="gpu23" symmetrical="NO"><link_ctn id="gpu19-nvlink-out"/><link_ctn id="gpu23-nvlink-in"/></route>
    <route src="gpu19" dst="node2-gate" symmetrical="NO"><link_ctn id="gpu19-pcie-out"/><link_ctn id="nic19-out"/></route>
    <route dst="gpu19" src="node2-gate" symmetrical="NO"><link_ctn id="nic19-in"/><link_ctn id="gpu19-pcie-in"/></route>
    <route src="gpu20" dst="gpu16" symmetrical="NO"><link_ctn id="gpu20-nvlink-out"/><link_ctn id="gpu16-nvlink-in"/></route>
    <route src="gpu20" dst="gpu17" symmetrical="NO"><link_ctn id="gpu20-nvlink-out"/><link_ctn id="gpu17-nvlink-in"/></route>
    <route src="gpu20" dst="gpu18" symmetrical="NO"><link_ctn id="gpu20-nvlink-out"/><link_ctn id="gpu18-nvlink-in"/></route>
    <route src="gpu20" dst="gpu19" symmetrical="NO"><link_ctn id="gpu20-nvlink-out"/><link_ctn id="gpu19-nvlink-in"/></route>
    <route src="gpu20" dst="gpu21" symmetrical="NO"><link_ctn id="gpu20-nvlink-out"/><link_ctn id="gpu21-nvlink-in"/></route>
    <route src="gpu20" dst="gpu22" symmetrical="NO"><link_ctn id="gpu20-nvlink-out"/><link_ctn id="gpu22-nvlink-in"/></route>
    <route src="gpu20" dst="gpu23" symmetrical="NO"><link_ctn id="gpu20-nvlink-out"/><link_ctn id="gpu23-nvlink-in"/></route>
    <route src="gpu20" dst="node2-gate" symmetrical="NO"><link_ctn id="gpu20-pcie-out"/><link_ctn id="nic20-out"/></route>
    <route dst="gpu20" src="node2-gate" symmetrical="NO"><link_ctn id="nic20-in"/><link_ctn id="gpu20-pcie-in"/></route>
    <route src="gpu21" dst="gpu16" symmetrical="NO"><link_ctn id="gpu21-nvlink-out"/><link_ctn id="gpu16-nvlink-in"/></route>
    <route src="gpu21" dst="gpu17" symmetrical="NO"><link_ctn id="gpu21-nvlink-out"/><link_ctn id="gpu17-nvlink-in"/></route>
    <route src="gpu21" dst="gpu18" symmetrical="NO"><link_ctn id="gpu21-nvlink-out"/><link_ctn id="gpu18-nvlink-in"/></route>
    <route src="gpu21" dst="gpu19" symmetrical="NO"><link_ctn id="gpu21-nvlink-out"/><link_ctn id="gpu19-nvlink-in"/></route>
    <route src="gpu21" dst="gpu20" symmetrical="NO"><link_ctn id="gpu21-nvlink-out"/><link_ctn id="gpu20-nvlink-in"/></route>
    <route src="gpu21" dst="gpu22" symmetrical="NO"><link_ctn id="gpu21-nvlink-out"/><link_ctn id="gpu22-nvlink-in"/></route>
    <route src="gpu21" dst="gpu23" symmetrical="NO"><link_ctn id="gpu21-nvlink-out"/><link_ctn id="gpu23-nvlink-in"/></route>
    <route src="gpu21" dst="node2-gate" symmetrical="NO"><link_ctn id="gpu21-pcie-out"/><link_ctn id="nic21-out"/></route>
    <route dst="gpu21" src="node2-gate" symmetrical="NO"><link_ctn id="nic21-in"/><link_ctn id="gpu21-pcie-in"/></route>
    <route src="gpu22" dst="gpu16" symmetrical="NO"><link_ctn id="gpu22-nvlink-out"/><link_ctn id="gpu16-nvlink-in"/></route>
    <route src="gpu22" dst="gpu17" symmetrical="NO"><link_ctn id="gpu22-nvlink-out"/><link_ctn id="gpu17-nvlink-in"/></route>
    <route src="gpu22" dst="gpu18" symmetrical="NO"><link_ctn id="gpu22-nvlink-out"/><link_ctn id="gpu18-nvlink-in"/></route>
    <route src="gpu22" dst="gpu19" symmetrical="NO"><link_ctn id="gpu22-nvlink-out"/><link_ctn id="gpu19-nvlink-in"/></route>
    <route src="gpu22" dst="gpu20" symmetrical="NO"><link_ctn id="gpu22-nvlink-out"/><link_ctn id="gpu20-nvlink-in"/></route>
    <route src="gpu22" dst="gpu21" symmetrical="NO"><link_ctn id="gpu22-nvlink-out"/><link_ctn id="gpu21-nvlink-in"/></route>
    <route src="gpu22" dst="gpu23" symmetrical="NO"><link_ctn id="gpu22-nvlink-out"/><link_ctn id="gpu23-nvlink-in"/></route>
    <route src="gpu22" dst="node2-gate" symmetrical="NO"><link_ctn id="gpu22-pcie-out"/><link_ctn id="nic22-out"/></route>
    <route dst="gpu22" src="node2-gate" symmetrical="NO"><link_ctn id="nic22-in"/><link_ctn id="gpu22-pcie-in"/></route>
    <route src="gpu23" dst="gpu16" symmetrical="NO"><link_ctn id="gpu23-nvlink-out"/><link_ctn id="gpu16-nvlink-in"/></route>
    <route src="gpu23" dst="gpu17" symmetrical="NO"><link_ctn id="gpu23-nvlink-out"/><link_ctn id="gpu17-nvlink-in"/></route>
    <route src="gpu23" dst="gpu18" symmetrical="NO"><link_ctn id="gpu23-nvlink-out"/><link_ctn id="gpu18-nvlink-in"/></route>
    <route src="gpu23" dst="gpu19" symmetrical="NO"><link_ctn id="gpu23-nvlink-out"/><link_ctn id="gpu19-nvlink-in"/></route>
    <route src="gpu23" dst="gpu20" symmetrical="NO"><link_ctn id="gpu23-nvlink-out"/><link_ctn id="gpu20-nvlink-in"/></route>
    <route src="gpu23" dst="gpu21" symmetrical="NO"><link_ctn id="gpu23-nvlink-out"/><link_ctn id="gpu21-nvlink-in"/></route>
    <route src="gpu23" dst="gpu22" symmetrical="NO"><link_ctn id="gpu23-nvlink-out"/><link_ctn id="gpu22-nvlink-in"/></route>
    <route src="gpu23" dst="node2-gate" symmetrical="NO"><link_ctn id="gpu23-pcie-out"/><link_ctn id="nic23-out"/></route>
    <route dst="gpu23" src="node2-gate" symmetrical="NO"><link_ctn id="nic23-in"/><link_ctn id="gpu23-pcie-in"/></route>
  </zone>
  <zone id="node3" routing="Full">
    <host id="gpu24" speed="989000000000000f"/>
    <host id="gpu25" speed="989000000000000f"/>
    <host id="gpu26" speed="989000000000000f"/>
    <host id="gpu27" speed="989000000000000f"/>
    <host id="gpu28" speed="989000000000000f"/>
    <host id="gpu29" speed="989000000000000f"/>
    <host id="gpu30" speed="989000000000000f"/>
    <host id="gpu31" speed="989000000000000f"/>
    <router id="node3-gate"/>
    <link id="gpu24-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu24-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu25-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu25-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu26-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu26-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu27-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu27-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu28-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu28-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu29-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu29-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu30-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu30-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu31-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu31-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu24-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu24-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu25-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu25-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu26-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu26-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu27-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu27-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu28-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu28-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu29-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu29-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu30-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu30-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu31-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu31-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="nic24-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic24-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic25-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic25-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic26-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic26-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic27-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic27-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic28-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic28-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic29-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic29-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic30-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic30-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic31-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic31-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <route src="gpu24" dst="gpu25" symmetrical="NO"><link_ctn id="gpu24-nvlink-out"/><link_ctn id="gpu25-nvlink-in"/></route>
    <route src="gpu24" dst="gpu26" symmetrical="NO"><link_ctn id="gpu24-nvlink-out"/><link_ctn id="gpu26-nvlink-in"/></route>
    <route src="gpu24" dst="gpu27" symmetrical="NO"><link_ctn id="gpu24-nvlink-out"/><link_ctn id="gpu27-nvlink-in"/></route>
    <route src="gpu24" dst="gpu28" symmetrical="NO"><link_ctn id="gpu24-nvlink-out"/><link_ctn id="gpu28-nvlink-in"/></route>
    <route src="gpu24" dst="gpu29" symmetrical="NO"><link_ctn id="gpu24-nvlink-out"/><link_ctn id="gpu29-nvlink-in"/></route>
    <route src="gpu24" dst="gpu30" symmetrical="NO"><link_ctn id="gpu24-nvlink-out"/><link_ctn id="gpu30-nvlink-in"/></route>
    <route src="gpu24" dst="gpu31" symmetrical="NO"><link_ctn id="gpu24-nvlink-out"/><link_ctn id="gpu31-nvlink-in"/></route>
    <route src="gpu24" dst="node3-gate" symmetrical="NO"><link_ctn id="gpu24-pcie-out"/><link_ctn id="nic24-out"/></route>
    <route dst="gpu24" src="node3-gate" symmetrical="NO"><link_ctn id="nic24-in"/><link_ctn id="gpu24-pcie-in"/></route>
    <route src="gpu25" dst="gpu24" symmetrical="NO"><link_ctn id="gpu25-nvlink-out"/><link_ctn id="gpu24-nvlink-in"/></route>
    <route src="gpu25" dst="gpu26" symmetrical="NO"><link_ctn id="gpu25-nvlink-out"/><link_ctn id="gpu26-nvlink-in"/></route>
    <route src="gpu25" dst="gpu27" symmetrical="NO"><link_ctn id="gpu25-nvlink-out"/><link_ctn id="gpu27-nvlink-in"/></route>
    <route src="gpu25" dst="gpu28" symmetrical="NO"><link_ctn id="gpu25-nvlink-out"/><link_ctn id="gpu28-nvlink-in"/></route>
    <route src="gpu25" dst="gpu29" symmetrical="NO"><link_ctn id="gpu25-nvlink-out"/><link_ctn id="gpu29-nvlink-in"/></route>
    <route src="gpu25" dst="gpu30" symmetrical="NO"><link_ctn id="gpu25-nvlink-out"/><link_ctn id="gpu30-nvlink-in"/></route>
    <route src="gpu25" dst="gpu31" symmetrical="NO"><link_ctn id="gpu25-nvlink-out"/><link_ctn id="gpu31-nvlink-in"/></route>
    <route src="gpu25" dst="node3-gate" symmetrical="NO"><link_ctn id="gpu25-pcie-out"/><link_ctn id="nic25-out"/></route>
    <route dst="gpu25" src="node3-gate" symmetrical="NO"><link_ctn id="nic25-in"/><link_ctn id="gpu25-pcie-in"/></route>
    <route src="gpu26" dst="gpu24" symmetrical="NO"><link_ctn id="gpu26-nvlink-out"/><link_ctn id="gpu24-nvlink-in"/></route>
    <route src="gpu26" dst="gpu25" symmetrical="NO"><link_ctn id="gpu26-nvlink-out"/><link_ctn id="gpu25-nvlink-in"/></route>
    <route src="gpu26" dst="gpu27" symmetrical="NO"><link_ctn id="gpu26-nvlink-out"/><link_ctn id="gpu27-nvlink-in"/></route>
    <route src="gpu26" dst="gpu28" symmetrical="NO"><link_ctn id="gpu26-nvlink-out"/><link_ctn id="gpu28-nvlink-in"/></route>
    <route src="gpu26" dst="gpu29" symmetrical="NO"><link_ctn id="gpu26-nvlink-out"/><link_ctn id="gpu29-nvlink-in"/></route>
    <route src="gpu26" dst="gpu30" symmetrical="NO"><link_ctn id="gpu26-nvlink-out"/><link_ctn id="gpu30-nvlink-in"/></route>
    <route src="gpu26" dst="gpu31" symmetrical="NO"><link_ctn id="gpu26-nvlink-out"/><link_ctn id="gpu31-nvlink-in"/></route>
    <route src="gpu26" dst="node3-gate" symmetrical="NO"><link_ctn id="gpu26-pcie-out"/><link_ctn id="nic26-out"/></route>
    <route dst="gpu26" src="node3-gate" symmetrical="NO"><link_ctn id="nic26-in"/><link_ctn id="gpu26-pcie-in"/></route>
    <route src="gpu27" dst="gpu24" symmetrical="NO"><link_ctn id="gpu27-nvlink-out"/><link_ctn id="gpu24-nvlink-in"/></route>
    <route src="gpu27" dst="gpu25" symmetrical="NO"><link_ctn id="gpu27-nvlink-out"/><link_ctn id="gpu25-nvlink-in"/></route>
    <route src="gpu27" dst="gpu26" symmetrical="NO"><link_ctn id="gpu27-nvlink-out"/><link_ctn id="gpu26-nvlink-in"/></route>
    <route src="gpu27" dst="gpu28" symmetrical="NO"><link_ctn id="gpu27-nvlink-out"/><link_ctn id="gpu28-nvlink-in"/></route>
    <route src="gpu27" dst="gpu29" symmetrical="NO"><link_ctn id="gpu27-nvlink-out"/><link_ctn id="gpu29-nvlink-in"/></route>
    <route src="gpu27" dst="gpu30" symmetrical="NO"><link_ctn id="gpu27-nvlink-out"/><link_ctn id="gpu30-nvlink-in"/></route>
    <route src="gpu27" dst="gpu31" symmetrical="NO"><link_ctn id="gpu27-nvlink-out"/><link_ctn id="gpu31-nvlink-in"/></route>
    <route src="gpu27" dst="node3-gate" symmetrical="NO"><link_ctn id="gpu27-pcie-out"/><link_ctn id="nic27-out"/></route>
    <route dst="gpu27" src="node3-gate" symmetrical="NO"><link_ctn id="nic27-in"/><link_ctn id="gpu27-pcie-in"/></route>
    <route src="gpu28" dst="gpu24" symmetrical="NO"><link_ctn id="gpu28-nvlink-out"/><link_ctn id="gpu24-nvlink-in"/></route>
    <route src="gpu28" dst="gpu25" symmetrical="NO"><link_ctn id="gpu28-nvlink-out"/><link_ctn id="gpu25-nvlink-in"/></route>
    <route src="gpu28" dst="gpu26" symmetrical="NO"><link_ctn id="gpu28-nvlink-out"/><link_ctn id="gpu26-nvlink-in"/></route>
    <route src="gpu28" dst="gpu27" symmetrical="NO"><link_ctn id="gpu28-nvlink-out"/><link_ctn id="gpu27-nvlink-in"/></route>
    <route src="gpu28" dst="gpu29" symmetrical="NO"><link_ctn id="gpu28-nvlink-out"/><link_ctn id="gpu29-nvlink-in"/></route>
    <route src="gpu28" dst="gpu30" symmetrical="NO"><link_ctn id="gpu28-nvlink-out"/><link_ctn id="gpu30-nvlink-in"/></route>
    <route src="gpu28" dst="gpu31" symmetrical="NO"><link_ctn id="gpu28-nvlink-out"/><link_ctn id="gpu31-nvlink-in"/></route>
    <route src="gpu28" dst="node3-gate" symmetrical="NO"><link_ctn id="gpu28-pcie-out"/><link_ctn id="nic28-out"/></route>
    <route dst="gpu28" src="node3-gate" symmetrical="NO"><link_ctn id="nic28-in"/><link_ctn id="gpu28-pcie-in"/></route>
    <route src="gpu29" dst="gpu24" symmetrical="NO"><link_ctn id="gpu29-nvlink-out"/><link_ctn id="gpu24-nvlink-in"/></route>
    <route src="gpu29" dst="gpu25" symmetrical="NO"><link_ctn id="gpu29-nvlink-out"/><link_ctn id="gpu25-nvlink-in"/></route>
    <route src="gpu29" dst="gpu26" symmetrical="NO"><link_ctn id="gpu29-nvlink-out"/><link_ctn id="gpu26-nvlink-in"/></route>
    <route src="gpu29" dst="gpu27" symmetrical="NO"><link_ctn id="gpu29-nvlink-out"/><link_ctn id="gpu27-nvlink-in"/></route>
    <route src="gpu29" dst="gpu28" symmetrical="NO"><link_ctn id="gpu29-nvlink-out"/><link_ctn id="gpu28-nvlink-in"/></route>
    <route src="gpu29" dst="gpu30" symmetrical="NO"><link_ctn id="gpu29-nvlink-out"/><link_ctn id="gpu30-nvlink-in"/></route>
    <route src="gpu29" dst="gpu31" symmetrical="NO"><link_ctn id="gpu29-nvlink-out"/><link_ctn id="gpu31-nvlink-in"/></route>
    <route src="gpu29" dst="node3-gate" symmetrical="NO"><link_ctn id="gpu29-pcie-out"/><link_ctn id="nic29-out"/></route>
    <route dst="gpu29" src="node3-gate" symmetrical="NO"><link_ctn id="nic29-in"/><link_ctn id="gpu29-pcie-in"/></route>
    <route src="gpu30" dst="gpu24" symmetrical="NO"><link_ctn id="gpu30-nvlink-out"/><link_ctn id="gpu24-nvlink-in"/></route>
    <route src="gpu30" dst="gpu25" symmetrical="NO"><link_ctn id="gpu30-nvlink-out"/><link_ctn id="gpu25-nvlink-in"/></route>
    <route src="gpu30" dst="gpu26" symmetrical="NO"><link_ctn id="gpu30-nvlink-out"/><link_ctn id="gpu26-nvlink-in"/></route>
    <route src="gpu30" dst="gpu27" symmetrical="NO"><link_ctn id="gpu30-nvlink-out"/><link_ctn id="gpu27-nvlink-in"/></route>
    <route src="gpu30" dst="gpu28" symmetrical="NO"><link_ctn id="gpu30-nvlink-out"/><link_ctn id="gpu28-nvlink-in"/></route>
    <route src="gpu30" dst="gpu29" symmetrical="NO"><link_ctn id="gpu30-nvlink-out"/><link_ctn id="gpu29-nvlink-in"/></route>
    <route src="gpu30" dst="gpu31" symmetrical="NO"><link_ctn id="gpu30-nvlink-out"/><link_ctn id="gpu31-nvlink-in"/></route>
    <route src="gpu30" dst="node3-gate" symmetrical="NO"><link_ctn id="gpu30-pcie-out"/><link_ctn id="nic30-out"/></route>
    <route dst="gpu30" src="node3-gate" symmetrical="NO"><link_ctn id="nic30-in"/><link_ctn id="gpu30-pcie-in"/></route>
    <route src="gpu31" dst="gpu24" symmetrical="NO"><link_ctn id="gpu31-nvlink-out"/><link_ctn id="gpu24-nvlink-in"/></route>
    <route src="gpu31" dst="gpu25" symmetrical="NO"><link_ctn id="gpu31-nvlink-out"/><link_ctn id="gpu25-nvlink-in"/></route>
    <route src="gpu31" dst="gpu26" symmetrical="NO"><link_ctn id="gpu31-nvlink-out"/><link_ctn id="gpu26-nvlink-in"/></route>
    <route src="gpu31" dst="gpu27" symmetrical="NO"><link_ctn id="gpu31-nvlink-out"/><link_ctn id="gpu27-nvlink-in"/></route>
    <route src="gpu31" dst="gpu28" symmetrical="NO"><link_ctn id="gpu31-nvlink-out"/><link_ctn id="gpu28-nvlink-in"/></route>
    <route src="gpu31" dst="gpu29" symmetrical="NO"><link_ctn id="gpu31-nvlink-out"/><link_ctn id="gpu29-nvlink-in"/></route>
    <route src="gpu31" dst="gpu30" symmetrical="NO"><link_ctn id="gpu31-nvlink-out"/><link_ctn id="gpu30-nvlink-in"/></route>
    <route src="gpu31" dst="node3-gate" symmetrical="NO"><link_ctn id="gpu31-pcie-out"/><link_ctn id="nic31-out"/></route>
    <route dst="gpu31" src="node3-gate" symmetrical="NO"><link_ctn id="nic31-in"/><link_ctn id="gpu31-pcie-in"/></route>
  </zone>
  <zone id="node4" routing="Full">
    <host id="gpu32" speed="989000000000000f"/>
    <host id="gpu33" speed="989000000000000f"/>
    <host id="gpu34" speed="989000000000000f"/>
    <host id="gpu35" speed="989000000000000f"/>
    <host id="gpu36" speed="989000000000000f"/>
    <host id="gpu37" speed="989000000000000f"/>
    <host id="gpu38" speed="989000000000000f"/>
    <host id="gpu39" speed="989000000000000f"/>
    <router id="node4-gate"/>
    <link id="gpu32-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu32-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu33-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu33-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu34-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu34-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu35-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu35-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu36-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu36-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu37-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu37-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu38-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu38-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu39-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu39-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu32-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu32-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu33-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu33-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu34-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu34-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu35-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu35-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu36-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu36-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu37-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu37-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu38-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu38-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu39-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu39-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="nic32-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic32-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic33-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic33-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic34-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic34-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic35-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic35-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic36-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic36-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic37-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic37-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic38-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic38-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic39-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic39-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <route src="gpu32" dst="gpu33" symmetrical="NO"><link_ctn id="gpu32-nvlink-out"/><link_ctn id="gpu33-nvlink-in"/></route>
    <route src="gpu32" dst="gpu34" symmetrical="NO"><link_ctn id="gpu32-nvlink-out"/><link_ctn id="gpu34-nvlink-in"/></route>
    <route src="gpu32" dst="gpu35" symmetrical="NO"><link_ctn id="gpu32-nvlink-out"/><link_ctn id="gpu35-nvlink-in"/></route>
    <route src="gpu32" dst="gpu36" symmetrical="NO"><link_ctn id="gpu32-nvlink-out"/><link_ctn id="gpu36-nvlink-in"/></route>
    <route src="gpu32" dst="gpu37" symmetrical="NO"><link_ctn id="gpu32-nvlink-out"/><link_ctn id="gpu37-nvlink-in"/></route>
    <route src="gpu32" dst="gpu38" symmetrical="NO"><link_ctn id="gpu32-nvlink-out"/><link_ctn id="gpu38-nvlink-in"/></route>
    <route src="gpu32" dst="gpu39" symmetrical="NO"><link_ctn id="gpu32-nvlink-out"/><link_ctn id="gpu39-nvlink-in"/></route>
    <route src="gpu32" dst="node4-gate" symmetrical="NO"><link_ctn id="gpu32-pcie-out"/><link_ctn id="nic32-out"/></route>
    <route dst="gpu32" src="node4-gate" symmetrical="NO"><link_ctn id="nic32-in"/><link_ctn id="gpu32-pcie-in"/></route>
    <route src="gpu33" dst="gpu32" symmetrical="NO"><link_ctn id="gpu33-nvlink-out"/><link_ctn id="gpu32-nvlink-in"/></route>
    <route src="gpu33" dst="gpu34" symmetrical="NO"><link_ctn id="gpu33-nvlink-out"/><link_ctn id="gpu34-nvlink-in"/></route>
    <route src="gpu33" dst="gpu35" symmetrical="NO"><link_ctn id="gpu33-nvlink-out"/><link_ctn id="gpu35-nvlink-in"/></route>
    <route src="gpu33" dst="gpu36" symmetrical="NO"><link_ctn id="gpu33-nvlink-out"/><link_ctn id="gpu36-nvlink-in"/></route>
    <route src="gpu33" dst="gpu37" symmetrical="NO"><link_ctn id="gpu33-nvlink-out"/><link_ctn id="gpu37-nvlink-in"/></route>
    <route src="gpu33" dst="gpu38" symmetrical="NO"><link_ctn id="gpu33-nvlink-out"/><link_ctn id="gpu38-nvlink-in"/></route>
    <route src="gpu33" dst="gpu39" symmetrical="NO"><link_ctn id="gpu33-nvlink-out"/><link_ctn id="gpu39-nvlink-in"/></route>
    <route src="gpu33" dst="node4-gate" symmetrical="NO"><link_ctn id="gpu33-pcie-out"/><link_ctn id="nic33-out"/></route>
    <route dst="gpu33" src="node4-gate" symmetrical="NO"><link_ctn id="nic33-in"/><link_ctn id="gpu33-pcie-in"/></route>
    <route src="gpu34" dst="gpu32" symmetrical="NO"><link_ctn id="gpu34-nvlink-out"/><link_ctn id="gpu32-nvlink-in"/></route>
    <route src="gpu34" dst="gpu33" symmetrical="NO"><link_ctn id="gpu34-nvlink-out"/><link_ctn id="gpu33-nvlink-in"/></route>
    <route src="gpu34" dst="gpu35" symmetrical="NO"><link_ctn id="gpu34-nvlink-out"/><link_ctn id="gpu35-nvlink-in"/></route>
    <route src="gpu34" dst="gpu36" symmetrical="NO"><link_ctn id="gpu34-nvlink-out"/><link_ctn id="gpu36-nvlink-in"/></route>
    <route src="gpu34" dst="gpu37" symmetrical="NO"><link_ctn id="gpu34-nvlink-out"/><link_ctn id="gpu37-nvlink-in"/></route>
    <route src="gpu34" dst="gpu38" symmetrical="NO"><link_ctn id="gpu34-nvlink-out"/><link_ctn id="gpu38-nvlink-in"/></route>
    <route src="gpu34" dst="gpu39" symmetrical="NO"><link_ctn id="gpu34-nvlink-out"/><link_ctn id="gpu39-nvlink-in"/></route>
    <route src="gpu34" dst="node4-gate" symmetrical="NO"><link_ctn id="gpu34-pcie-out"/><link_ctn id="nic34-out"/></route>
    <route dst="gpu34" src="node4-gate" symmetrical="NO"><link_ctn id="nic34-in"/><link_ctn id="gpu34-pcie-in"/></route>
    <route src="gpu35" dst="gpu32" symmetrical="NO"><link_ctn id="gpu35-nvlink-out"/><link_ctn id="gpu32-nvlink-in"/></route>
    <route src="gpu35" dst="gpu33" symmetrical="NO"><link_ctn id="gpu35-nvlink-out"/><link_ctn id="gpu33-nvlink-in"/></route>
    <route src="gpu35" dst="gpu34" symmetrical="NO"><link_ctn id="gpu35-nvlink-out"/><link_ctn id="gpu34-nvlink-in"/></route>
    <route src="gpu35" dst="gpu36" symmetrical="NO"><link_ctn id="gpu35-nvlink-out"/><link_ctn id="gpu36-nvlink-in"/></route>
    <route src="gpu35" dst="gpu37" symmetrical="NO"><link_ctn id="gpu35-nvlink-out"/><link_ctn id="gpu37-nvlink-in"/></route>
    <route src="gpu35" dst="gpu38" symmetrical="NO"><link_ctn id="gpu35-nvlink-out"/><link_ctn id="gpu38-nvlink-in"/></route>
    <route src="gpu35" dst="gpu39" symmetrical="NO"><link_ctn id="gpu35-nvlink-out"/><link_ctn id="gpu39-nvlink-in"/></route>
    <route src="gpu35" dst="node4-gate" symmetrical="NO"><link_ctn id="gpu35-pcie-out"/><link_ctn id="nic35-out"/></route>
    <route dst="gpu35" src="node4-gate" symmetrical="NO"><link_ctn id="nic35-in"/><link_ctn id="gpu35-pcie-in"/></route>
    <route src="gpu36" dst="gpu32" symmetrical="NO"><link_ctn id="gpu36-nvlink-out"/><link_ctn id="gpu32-nvlink-in"/></route>
    <route src="gpu36" dst="gpu33" symmetrical="NO"><link_ctn id="gpu36-nvlink-out"/><link_ctn id="gpu33-nvlink-in"/></route>
    <route src="gpu36" dst="gpu34" symmetrical="NO"><link_ctn id="gpu36-nvlink-out"/><link_ctn id="gpu34-nvlink-in"/></route>
    <route src="gpu36" dst="gpu35" symmetrical="NO"><link_ctn id="gpu36-nvlink-out"/><link_ctn id="gpu35-nvlink-in"/></route>
    <route src="gpu36" dst="gpu37" symmetrical="NO"><link_ctn id="gpu36-nvlink-out"/><link_ctn id="gpu37-nvlink-in"/></route>
    <route src="gpu36" dst="gpu38" symmetrical="NO"><link_ctn id="gpu36-nvlink-out"/><link_ctn id="gpu38-nvlink-in"/></route>
    <route src="gpu36" dst="gpu39" symmetrical="NO"><link_ctn id="gpu36-nvlink-out"/><link_ctn id="gpu39-nvlink-in"/></route>
    <route src="gpu36" dst="node4-gate" symmetrical="NO"><link_ctn id="gpu36-pcie-out"/><link_ctn id="nic36-out"/></route>
    <route dst="gpu36" src="node4-gate" symmetrical="NO"><link_ctn id="nic36-in"/><link_ctn id="gpu36-pcie-in"/></route>
    <route src="gpu37" dst="gpu32" symmetrical="NO"><link_ctn id="gpu37-nvlink-out"/><link_ctn id="gpu32-nvlink-in"/></route>
    <route src="gpu37" dst="gpu33" symmetrical="NO"><link_ctn id="gpu37-nvlink-out"/><link_ctn id="gpu33-nvlink-in"/></route>
    <route src="gpu37" dst="gpu34" symmetrical="NO"><link_ctn id="gpu37-nvlink-out"/><link_ctn id="gpu34-nvlink-in"/></route>
    <route src="gpu37" dst="gpu35" symmetrical="NO"><link_ctn id="gpu37-nvlink-out"/><link_ctn id="gpu35-nvlink-in"/></route>
    <route src="gpu37" dst="gpu36" symmetrical="NO"><link_ctn id="gpu37-nvlink-out"/><link_ctn id="gpu36-nvlink-in"/></route>
    <route src="gpu37" dst="gpu38" symmetrical="NO"><link_ctn id="gpu37-nvlink-out"/><link_ctn id="gpu38-nvlink-in"/></route>
    <route src="gpu37" dst="gpu39" symmetrical="NO"><link_ctn id="gpu37-nvlink-out"/><link_ctn id="gpu39-nvlink-in"/></route>
    <route src="gpu37" dst="node4-gate" symmetrical="NO"><link_ctn id="gpu37-pcie-out"/><link_ctn id="nic37-out"/></route>
    <route dst="gpu37" src="node4-gate" symmetrical="NO"><link_ctn id="nic37-in"/><link_ctn id="gpu37-pcie-in"/></route>
    <route src="gpu38" dst="gpu32" symmetrical="NO"><link_ctn id="gpu38-nvlink-out"/><link_ctn id="gpu32-nvlink-in"/></route>
    <route src="gpu38" dst="gpu33" symmetrical="NO"><link_ctn id="gpu38-nvlink-out"/><link_ctn id="gpu33-nvlink-in"/></route>
    <route src="gpu38" dst="gpu34" symmetrical="NO"><link_ctn id="gpu38-nvlink-out"/><link_ctn id="gpu34-nvlink-in"/></route>
    <route src="gpu38" dst="gpu35" symmetrical="NO"><link_ctn id="gpu38-nvlink-out"/><link_ctn id="gpu35-nvlink-in"/></route>
    <route src="gpu38" dst="gpu36" symmetrical="NO"><link_ctn id="gpu38-nvlink-out"/><link_ctn id="gpu36-nvlink-in"/></route>
    <route src="gpu38" dst="gpu37" symmetrical="NO"><link_ctn id="gpu38-nvlink-out"/><link_ctn id="gpu37-nvlink-in"/></route>
    <route src="gpu38" dst="gpu39" symmetrical="NO"><link_ctn id="gpu38-nvlink-out"/><link_ctn id="gpu39-nvlink-in"/></route>
    <route src="gpu38" dst="node4-gate" symmetrical="NO"><link_ctn id="gpu38-pcie-out"/><link_ctn id="nic38-out"/></route>
    <route dst="gpu38" src="node4-gate" symmetrical="NO"><link_ctn id="nic38-in"/><link_ctn id="gpu38-pcie-in"/></route>
    <route src="gpu39" dst="gpu32" symmetrical="NO"><link_ctn id="gpu39-nvlink-out"/><link_ctn id="gpu32-nvlink-in"/></route>
    <route src="gpu39" dst="gpu33" symmetrical="NO"><link_ctn id="gpu39-nvlink-out"/><link_ctn id="gpu33-nvlink-in"/></route>
    <route src="gpu39" dst="gpu34" symmetrical="NO"><link_ctn id="gpu39-nvlink-out"/><link_ctn id="gpu34-nvlink-in"/></route>
    <route src="gpu39" dst="gpu35" symmetrical="NO"><link_ctn id="gpu39-nvlink-out"/><link_ctn id="gpu35-nvlink-in"/></route>
    <route src="gpu39" dst="gpu36" symmetrical="NO"><link_ctn id="gpu39-nvlink-out"/><link_ctn id="gpu36-nvlink-in"/></route>
    <route src="gpu39" dst="gpu37" symmetrical="NO"><link_ctn id="gpu39-nvlink-out"/><link_ctn id="gpu37-nvlink-in"/></route>
    <route src="gpu39" dst="gpu38" symmetrical="NO"><link_ctn id="gpu39-nvlink-out"/><link_ctn id="gpu38-nvlink-in"/></route>
    <route src="gpu39" dst="node4-gate" symmetrical="NO"><link_ctn id="gpu39-pcie-out"/><link_ctn id="nic39-out"/></route>
    <route dst="gpu39" src="node4-gate" symmetrical="NO"><link_ctn id="nic39-in"/><link_ctn id="gpu39-pcie-in"/></route>
  </zone>
  <zone id="node5" routing="Full">
    <host id="gpu40" speed="989000000000000f"/>
    <host id="gpu41" speed="989000000000000f"/>
    <host id="gpu42" speed="989000000000000f"/>
    <host id="gpu43" speed="989000000000000f"/>
    <host id="gpu44" speed="989000000000000f"/>
    <host id="gpu45" speed="989000000000000f"/>
    <host id="gpu46" speed="989000000000000f"/>
    <host id="gpu47" speed="989000000000000f"/>
    <router id="node5-gate"/>
    <link id="gpu40-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu40-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu41-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu41-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu42-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu42-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu43-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu43-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu44-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu44-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu45-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu45-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu46-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu46-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu47-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu47-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu40-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu40-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu41-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu41-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu42-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu42-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu43-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu43-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu44-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu44-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu45-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu45-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu46-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu46-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu47-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu47-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="nic40-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic40-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic41-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic41-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic42-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic42-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic43-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic43-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic44-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic44-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic45-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic45-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic46-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic46-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic47-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic47-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <route src="gpu40" dst="gpu41" symmetrical="NO"><link_ctn id="gpu40-nvlink-out"/><link_ctn id="gpu41-nvlink-in"/></route>
    <route src="gpu40" dst="gpu42" symmetrical="NO"><link_ctn id="gpu40-nvlink-out"/><link_ctn id="gpu42-nvlink-in"/></route>
    <route src="gpu40" dst="gpu43" symmetrical="NO"><link_ctn id="gpu40-nvlink-out"/><link_ctn id="gpu43-nvlink-in"/></route>
    <route src="gpu40" dst="gpu44" symmetrical="NO"><link_ctn id="gpu40-nvlink-out"/><link_ctn id="gpu44-nvlink-in"/></route>
    <route src="gpu40" dst="gpu45" symmetrical="NO"><link_ctn id="gpu40-nvlink-out"/><link_ctn id="gpu45-nvlink-in"/></route>
    <route src="gpu40" dst="gpu46" symmetrical="NO"><link_ctn id="gpu40-nvlink-out"/><link_ctn id="gpu46-nvlink-in"/></route>
    <route src="gpu40" dst="gpu47" symmetrical="NO"><link_ctn id="gpu40-nvlink-out"/><link_ctn id="gpu47-nvlink-in"/></route>
    <route src="gpu40" dst="node5-gate" symmetrical="NO"><link_ctn id="gpu40-pcie-out"/><link_ctn id="nic40-out"/></route>
    <route dst="gpu40" src="node5-gate" symmetrical="NO"><link_ctn id="nic40-in"/><link_ctn id="gpu40-pcie-in"/></route>
    <route src="gpu41" dst="gpu40" symmetrical="NO"><link_ctn id="gpu41-nvlink-out"/><link_ctn id="gpu40-nvlink-in"/></route>
    <route src="gpu41" dst="gpu42" symmetrical="NO"><link_ctn id="gpu41-nvlink-out"/><link_ctn id="gpu42-nvlink-in"/></route>
    <route src="gpu41" dst="gpu43" symmetrical="NO"><link_ctn id="gpu41-nvlink-out"/><link_ctn id="gpu43-nvlink-in"/></route>
    <route src="gpu41" dst="gpu44" symmetrical="NO"><link_ctn id="gpu41-nvlink-out"/><link_ctn id="gpu44-nvlink-in"/></route>
    <route src="gpu41" dst="gpu45" symmetrical="NO"><link_ctn id="gpu41-nvlink-out"/><link_ctn id="gpu45-nvlink-in"/></route>
    <route src="gpu41" dst="gpu46" symmetrical="NO"><link_ctn id="gpu41-nvlink-out"/><link_ctn id="gpu46-nvlink-in"/></route>
    <route src="gpu41" dst="gpu47" symmetrical="NO"><link_ctn id="gpu41-nvlink-out"/><link_ctn id="gpu47-nvlink-in"/></route>
    <route src="gpu41" dst="node5-gate" symmetrical="NO"><link_ctn id="gpu41-pcie-out"/><link_ctn id="nic41-out"/></route>
    <route dst="gpu41" src="node5-gate" symmetrical="NO"><link_ctn id="nic41-in"/><link_ctn id="gpu41-pcie-in"/></route>
    <route src="gpu42" dst="gpu40" symmetrical="NO"><link_ctn id="gpu42-nvlink-out"/><link_ctn id="gpu40-nvlink-in"/></route>
    <route src="gpu42" dst="gpu41" symmetrical="NO"><link_ctn id="gpu42-nvlink-out"/><link_ctn id="gpu41-nvlink-in"/></route>
    <route src="gpu42" dst="gpu43" symmetrical="NO"><link_ctn id="gpu42-nvlink-out"/><link_ctn id="gpu43-nvlink-in"/></route>
    <route src="gpu42" dst="gpu44" symmetrical="NO"><link_ctn id="gpu42-nvlink-out"/><link_ctn id="gpu44-nvlink-in"/></route>
    <route src="gpu42" dst="gpu45" symmetrical="NO"><link_ctn id="gpu42-nvlink-out"/><link_ctn id="gpu45-nvlink-in"/></route>
    <route src="gpu42" dst="gpu46" symmetrical="NO"><link_ctn id="gpu42-nvlink-out"/><link_ctn id="gpu46-nvlink-in"/></route>
    <route src="gpu42" dst="gpu47" symmetrical="NO"><link_ctn id="gpu42-nvlink-out"/><link_ctn id="gpu47-nvlink-in"/></route>
    <route src="gpu42" dst="node5-gate" symmetrical="NO"><link_ctn id="gpu42-pcie-out"/><link_ctn id="nic42-out"/></route>
    <route dst="gpu42" src="node5-gate" symmetrical="NO"><link_ctn id="nic42-in"/><link_ctn id="gpu42-pcie-in"/></route>
    <route src="gpu43" dst="gpu40" symmetrical="NO"><link_ctn id="gpu43-nvlink-out"/><link_ctn id="gpu40-nvlink-in"/></route>
    <route src="gpu43" dst="gpu41" symmetrical="NO"><link_ctn id="gpu43-nvlink-out"/><link_ctn id="gpu41-nvlink-in"/></route>
    <route src="gpu43" dst="gpu42" symmetrical="NO"><link_ctn id="gpu43-nvlink-out"/><link_ctn id="gpu42-nvlink-in"/></route>
    <route src="gpu43" dst="gpu44" symmetrical="NO"><link_ctn id="gpu43-nvlink-out"/><link_ctn id="gpu44-nvlink-in"/></route>
    <route src="gpu43" dst="gpu45" symmetrical="NO"><link_ctn id="gpu43-nvlink-out"/><link_ctn id="gpu45-nvlink-in"/></route>
    <route src="gpu43" dst="gpu46" symmetrical="NO"><link_ctn id="gpu43-nvlink-out"/><link_ctn id="gpu46-nvlink-in"/></route>
    <route src="gpu43" dst="gpu47" symmetrical="NO"><link_ctn id="gpu43-nvlink-out"/><link_ctn id="gpu47-nvlink-in"/></route>
    <route src="gpu43" dst="node5-gate" symmetrical="NO"><link_ctn id="gpu43-pcie-out"/><link_ctn id="nic43-out"/></route>
    <route dst="gpu43" src="node5-gate" symmetrical="NO"><link_ctn id="nic43-in"/><link_ctn id="gpu43-pcie-in"/></route>
    <route src="gpu44" dst="gpu40" symmetrical="NO"><link_ctn id="gpu44-nvlink-out"/><link_ctn id="gpu40-nvlink-in"/></route>
    <route src="gpu44" dst="gpu41" symmetrical="NO"><link_ctn id="gpu44-nvlink-out"/><link_ctn id="gpu41-nvlink-in"/></route>
    <route src="gpu44" dst="gpu42" symmetrical="NO"><link_ctn id="gpu44-nvlink-out"/><link_ctn id="gpu42-nvlink-in"/></route>
    <route src="gpu44" dst="gpu43" symmetrical="NO"><link_ctn id="gpu44-nvlink-out"/><link_ctn id="gpu43-nvlink-in"/></route>
    <route src="gpu44" dst="gpu45" symmetrical="NO"><link_ctn id="gpu44-nvlink-out"/><link_ctn id="gpu45-nvlink-in"/></route>
    <route src="gpu44" dst="gpu46" symmetrical="NO"><link_ctn id="gpu44-nvlink-out"/><link_ctn id="gpu46-nvlink-in"/></route>
    <route src="gpu44" dst="gpu47" symmetrical="NO"><link_ctn id="gpu44-nvlink-out"/><link_ctn id="gpu47-nvlink-in"/></route>
    <route src="gpu44" dst="node5-gate" symmetrical="NO"><link_ctn id="gpu44-pcie-out"/><link_ctn id="nic44-out"/></route>
    <route dst="gpu44" src="node5-gate" symmetrical="NO"><link_ctn id="nic44-in"/><link_ctn id="gpu44-pcie-in"/></route>
    <route src="gpu45" dst="gpu40" symmetrical="NO"><link_ctn id="gpu45-nvlink-out"/><link_ctn id="gpu40-nvlink-in"/></route>
    <route src="gpu45" dst="gpu41" symmetrical="NO"><link_ctn id="gpu45-nvlink-out"/><link_ctn id="gpu41-nvlink-in"/></route>
    <route src="gpu45" dst="gpu42" symmetrical="NO"><link_ctn id="gpu45-nvlink-out"/><link_ctn id="gpu42-nvlink-in"/></route>
    <route src="gpu45" dst="gpu43" symmetrical="NO"><link_ctn id="gpu45-nvlink-out"/><link_ctn id="gpu43-nvlink-in"/></route>
    <route src="gpu45" dst="gpu44" symmetrical="NO"><link_ctn id="gpu45-nvlink-out"/><link_ctn id="gpu44-nvlink-in"/></route>
    <route src="gpu45" dst="gpu46" symmetrical="NO"><link_ctn id="gpu45-nvlink-out"/><link_ctn id="gpu46-nvlink-in"/></route>
    <route src="gpu45" dst="gpu47" symmetrical="NO"><link_ctn id="gpu45-nvlink-out"/><link_ctn id="gpu47-nvlink-in"/></route>
    <route src="gpu45" dst="node5-gate" symmetrical="NO"><link_ctn id="gpu45-pcie-out"/><link_ctn id="nic45-out"/></route>
    <route dst="gpu45" src="node5-gate" symmetrical="NO"><link_ctn id="nic45-in"/><link_ctn id="gpu45-pcie-in"/></route>
    <route src="gpu46" dst="gpu40" symmetrical="NO"><link_ctn id="gpu46-nvlink-out"/><link_ctn id="gpu40-nvlink-in"/></route>
    <route src="gpu46" dst="gpu41" symmetrical="NO"><link_ctn id="gpu46-nvlink-out"/><link_ctn id="gpu41-nvlink-in"/></route>
    <route src="gpu46" dst="gpu42" symmetrical="NO"><link_ctn id="gpu46-nvlink-out"/><link_ctn id="gpu42-nvlink-in"/></route>
    <route src="gpu46" dst="gpu43" symmetrical="NO"><link_ctn id="gpu46-nvlink-out"/><link_ctn id="gpu43-nvlink-in"/></route>
    <route src="gpu46" dst="gpu44" symmetrical="NO"><link_ctn id="gpu46-nvlink-out"/><link_ctn id="gpu44-nvlink-in"/></route>
    <route src="gpu46" dst="gpu45" symmetrical="NO"><link_ctn id="gpu46-nvlink-out"/><link_ctn id="gpu45-nvlink-in"/></route>
    <route src="gpu46" dst="gpu47" symmetrical="NO"><link_ctn id="gpu46-nvlink-out"/><link_ctn id="gpu47-nvlink-in"/></route>
    <route src="gpu46" dst="node5-gate" symmetrical="NO"><link_ctn id="gpu46-pcie-out"/><link_ctn id="nic46-out"/></route>
    <route dst="gpu46" src="node5-gate" symmetrical="NO"><link_ctn id="nic46-in"/><link_ctn id="gpu46-pcie-in"/></route>
    <route src="gpu47" dst="gpu40" symmetrical="NO"><link_ctn id="gpu47-nvlink-out"/><link_ctn id="gpu40-nvlink-in"/></route>
    <route src="gpu47" dst="gpu41" symmetrical="NO"><link_ctn id="gpu47-nvlink-out"/><link_ctn id="gpu41-nvlink-in"/></route>
    <route src="gpu47" dst="gpu42" symmetrical="NO"><link_ctn id="gpu47-nvlink-out"/><link_ctn id="gpu42-nvlink-in"/></route>
    <route src="gpu47" dst="gpu43" symmetrical="NO"><link_ctn id="gpu47-nvlink-out"/><link_ctn id="gpu43-nvlink-in"/></route>
    <route src="gpu47" dst="gpu44" symmetrical="NO"><link_ctn id="gpu47-nvlink-out"/><link_ctn id="gpu44-nvlink-in"/></route>
    <route src="gpu47" dst="gpu45" symmetrical="NO"><link_ctn id="gpu47-nvlink-out"/><link_ctn id="gpu45-nvlink-in"/></route>
    <route src="gpu47" dst="gpu46" symmetrical="NO"><link_ctn id="gpu47-nvlink-out"/><link_ctn id="gpu46-nvlink-in"/></route>
    <route src="gpu47" dst="node5-gate" symmetrical="NO"><link_ctn id="gpu47-pcie-out"/><link_ctn id="nic47-out"/></route>
    <route dst="gpu47" src="node5-gate" symmetrical="NO"><link_ctn id="nic47-in"/><link_ctn id="gpu47-pcie-in"/></route>
  </zone>
  <zone id="node6" routing="Full">
    <host id="gpu48" speed="989000000000000f"/>
    <host id="gpu49" speed="989000000000000f"/>
    <host id="gpu50" speed="989000000000000f"/>
    <host id="gpu51" speed="989000000000000f"/>
    <host id="gpu52" speed="989000000000000f"/>
    <host id="gpu53" speed="989000000000000f"/>
    <host id="gpu54" speed="989000000000000f"/>
    <host id="gpu55" speed="989000000000000f"/>
    <router id="node6-gate"/>
    <link id="gpu48-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu48-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu49-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu49-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu50-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu50-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu51-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu51-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu52-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu52-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu53-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu53-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu54-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu54-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu55-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu55-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu48-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu48-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu49-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu49-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu50-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu50-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu51-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu51-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu52-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu52-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu53-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu53-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu54-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu54-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu55-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu55-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="nic48-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic48-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic49-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic49-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic50-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic50-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic51-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic51-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic52-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic52-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic53-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic53-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic54-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic54-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic55-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic55-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <route src="gpu48" dst="gpu49" symmetrical="NO"><link_ctn id="gpu48-nvlink-out"/><link_ctn id="gpu49-nvlink-in"/></route>
    <route src="gpu48" dst="gpu50" symmetrical="NO"><link_ctn id="gpu48-nvlink-out"/><link_ctn id="gpu50-nvlink-in"/></route>
    <route src="gpu48" dst="gpu51" symmetrical="NO"><link_ctn id="gpu48-nvlink-out"/><link_ctn id="gpu51-nvlink-in"/></route>
    <route src="gpu48" dst="gpu52" symmetrical="NO"><link_ctn id="gpu48-nvlink-out"/><link_ctn id="gpu52-nvlink-in"/></route>
    <route src="gpu48" dst="gpu53" symmetrical="NO"><link_ctn id="gpu48-nvlink-out"/><link_ctn id="gpu53-nvlink-in"/></route>
    <route src="gpu48" dst="gpu54" symmetrical="NO"><link_ctn id="gpu48-nvlink-out"/><link_ctn id="gpu54-nvlink-in"/></route>
    <route src="gpu48" dst="gpu55" symmetrical="NO"><link_ctn id="gpu48-nvlink-out"/><link_ctn id="gpu55-nvlink-in"/></route>
    <route src="gpu48" dst="node6-gate" symmetrical="NO"><link_ctn id="gpu48-pcie-out"/><link_ctn id="nic48-out"/></route>
    <route dst="gpu48" src="node6-gate" symmetrical="NO"><link_ctn id="nic48-in"/><link_ctn id="gpu48-pcie-in"/></route>
    <route src="gpu49" dst="gpu48" symmetrical="NO"><link_ctn id="gpu49-nvlink-out"/><link_ctn id="gpu48-nvlink-in"/></route>
    <route src="gpu49" dst="gpu50" symmetrical="NO"><link_ctn id="gpu49-nvlink-out"/><link_ctn id="gpu50-nvlink-in"/></route>
    <route src="gpu49" dst="gpu51" symmetrical="NO"><link_ctn id="gpu49-nvlink-out"/><link_ctn id="gpu51-nvlink-in"/></route>
    <route src="gpu49" dst="gpu52" symmetrical="NO"><link_ctn id="gpu49-nvlink-out"/><link_ctn id="gpu52-nvlink-in"/></route>
    <route src="gpu49" dst="gpu53" symmetrical="NO"><link_ctn id="gpu49-nvlink-out"/><link_ctn id="gpu53-nvlink-in"/></route>
    <route src="gpu49" dst="gpu54" symmetrical="NO"><link_ctn id="gpu49-nvlink-out"/><link_ctn id="gpu54-nvlink-in"/></route>
    <route src="gpu49" dst="gpu55" symmetrical="NO"><link_ctn id="gpu49-nvlink-out"/><link_ctn id="gpu55-nvlink-in"/></route>
    <route src="gpu49" dst="node6-gate" symmetrical="NO"><link_ctn id="gpu49-pcie-out"/><link_ctn id="nic49-out"/></route>
    <route dst="gpu49" src="node6-gate" symmetrical="NO"><link_ctn id="nic49-in"/><link_ctn id="gpu49-pcie-in"/></route>
    <route src="gpu50" dst="gpu48" symmetrical="NO"><link_ctn id="gpu50-nvlink-out"/><link_ctn id="gpu48-nvlink-in"/></route>
    <route src="gpu50" dst="gpu49" symmetrical="NO"><link_ctn id="gpu50-nvlink-out"/><link_ctn id="gpu49-nvlink-in"/></route>
    <route src="gpu50" dst="gpu51" symmetrical="NO"><link_ctn id="gpu50-nvlink-out"/><link_ctn id="gpu51-nvlink-in"/></route>
    <route src="gpu50" dst="gpu52" symmetrical="NO"><link_ctn id="gpu50-nvlink-out"/><link_ctn id="gpu52-nvlink-in"/></route>
    <route src="gpu50" dst="gpu53" symmetrical="NO"><link_ctn id="gpu50-nvlink-out"/><link_ctn id="gpu53-nvlink-in"/></route>
    <route src="gpu50" dst="gpu54" symmetrical="NO"><link_ctn id="gpu50-nvlink-out"/><link_ctn id="gpu54-nvlink-in"/></route>
    <route src="gpu50" dst="gpu55" symmetrical="NO"><link_ctn id="gpu50-nvlink-out"/><link_ctn id="gpu55-nvlink-in"/></route>
    <route src="gpu50" dst="node6-gate" symmetrical="NO"><link_ctn id="gpu50-pcie-out"/><link_ctn id="nic50-out"/></route>
    <route dst="gpu50" src="node6-gate" symmetrical="NO"><link_ctn id="nic50-in"/><link_ctn id="gpu50-pcie-in"/></route>
    <route src="gpu51" dst="gpu48" symmetrical="NO"><link_ctn id="gpu51-nvlink-out"/><link_ctn id="gpu48-nvlink-in"/></route>
    <route src="gpu51" dst="gpu49" symmetrical="NO"><link_ctn id="gpu51-nvlink-out"/><link_ctn id="gpu49-nvlink-in"/></route>
    <route src="gpu51" dst="gpu50" symmetrical="NO"><link_ctn id="gpu51-nvlink-out"/><link_ctn id="gpu50-nvlink-in"/></route>
    <route src="gpu51" dst="gpu52" symmetrical="NO"><link_ctn id="gpu51-nvlink-out"/><link_ctn id="gpu52-nvlink-in"/></route>
    <route src="gpu51" dst="gpu53" symmetrical="NO"><link_ctn id="gpu51-nvlink-out"/><link_ctn id="gpu53-nvlink-in"/></route>
    <route src="gpu51" dst="gpu54" symmetrical="NO"><link_ctn id="gpu51-nvlink-out"/><link_ctn id="gpu54-nvlink-in"/></route>
    <route src="gpu51" dst="gpu55" symmetrical="NO"><link_ctn id="gpu51-nvlink-out"/><link_ctn id="gpu55-nvlink-in"/></route>
    <route src="gpu51" dst="node6-gate" symmetrical="NO"><link_ctn id="gpu51-pcie-out"/><link_ctn id="nic51-out"/></route>
    <route dst="gpu51" src="node6-gate" symmetrical="NO"><link_ctn id="nic51-in"/><link_ctn id="gpu51-pcie-in"/></route>
    <route src="gpu52" dst="gpu48" symmetrical="NO"><link_ctn id="gpu52-nvlink-out"/><link_ctn id="gpu48-nvlink-in"/></route>
    <route src="gpu52" dst="gpu49" symmetrical="NO"><link_ctn id="gpu52-nvlink-out"/><link_ctn id="gpu49-nvlink-in"/></route>
    <route src="gpu52" dst="gpu50" symmetrical="NO"><link_ctn id="gpu52-nvlink-out"/><link_ctn id="gpu50-nvlink-in"/></route>
    <route src="gpu52" dst="gpu51" symmetrical="NO"><link_ctn id="gpu52-nvlink-out"/><link_ctn id="gpu51-nvlink-in"/></route>
    <route src="gpu52" dst="gpu53" symmetrical="NO"><link_ctn id="gpu52-nvlink-out"/><link_ctn id="gpu53-nvlink-in"/></route>
    <route src="gpu52" dst="gpu54" symmetrical="NO"><link_ctn id="gpu52-nvlink-out"/><link_ctn id="gpu54-nvlink-in"/></route>
    <route src="gpu52" dst="gpu55" symmetrical="NO"><link_ctn id="gpu52-nvlink-out"/><link_ctn id="gpu55-nvlink-in"/></route>
    <route src="gpu52" dst="node6-gate" symmetrical="NO"><link_ctn id="gpu52-pcie-out"/><link_ctn id="nic52-out"/></route>
    <route dst="gpu52" src="node6-gate" symmetrical="NO"><link_ctn id="nic52-in"/><link_ctn id="gpu52-pcie-in"/></route>
    <route src="gpu53" dst="gpu48" symmetrical="NO"><link_ctn id="gpu53-nvlink-out"/><link_ctn id="gpu48-nvlink-in"/></route>
    <route src="gpu53" dst="gpu49" symmetrical="NO"><link_ctn id="gpu53-nvlink-out"/><link_ctn id="gpu49-nvlink-in"/></route>
    <route src="gpu53" dst="gpu50" symmetrical="NO"><link_ctn id="gpu53-nvlink-out"/><link_ctn id="gpu50-nvlink-in"/></route>
    <route src="gpu53" dst="gpu51" symmetrical="NO"><link_ctn id="gpu53-nvlink-out"/><link_ctn id="gpu51-nvlink-in"/></route>
    <route src="gpu53" dst="gpu52" symmetrical="NO"><link_ctn id="gpu53-nvlink-out"/><link_ctn id="gpu52-nvlink-in"/></route>
    <route src="gpu53" dst="gpu54" symmetrical="NO"><link_ctn id="gpu53-nvlink-out"/><link_ctn id="gpu54-nvlink-in"/></route>
    <route src="gpu53" dst="gpu55" symmetrical="NO"><link_ctn id="gpu53-nvlink-out"/><link_ctn id="gpu55-nvlink-in"/></route>
    <route src="gpu53" dst="node6-gate" symmetrical="NO"><link_ctn id="gpu53-pcie-out"/><link_ctn id="nic53-out"/></route>
    <route dst="gpu53" src="node6-gate" symmetrical="NO"><link_ctn id="nic53-in"/><link_ctn id="gpu53-pcie-in"/></route>
    <route src="gpu54" dst="gpu48" symmetrical="NO"><link_ctn id="gpu54-nvlink-out"/><link_ctn id="gpu48-nvlink-in"/></route>
    <route src="gpu54" dst="gpu49" symmetrical="NO"><link_ctn id="gpu54-nvlink-out"/><link_ctn id="gpu49-nvlink-in"/></route>
    <route src="gpu54" dst="gpu50" symmetrical="NO"><link_ctn id="gpu54-nvlink-out"/><link_ctn id="gpu50-nvlink-in"/></route>
    <route src="gpu54" dst="gpu51" symmetrical="NO"><link_ctn id="gpu54-nvlink-out"/><link_ctn id="gpu51-nvlink-in"/></route>
    <route src="gpu54" dst="gpu52" symmetrical="NO"><link_ctn id="gpu54-nvlink-out"/><link_ctn id="gpu52-nvlink-in"/></route>
    <route src="gpu54" dst="gpu53" symmetrical="NO"><link_ctn id="gpu54-nvlink-out"/><link_ctn id="gpu53-nvlink-in"/></route>
    <route src="gpu54" dst="gpu55" symmetrical="NO"><link_ctn id="gpu54-nvlink-out"/><link_ctn id="gpu55-nvlink-in"/></route>
    <route src="gpu54" dst="node6-gate" symmetrical="NO"><link_ctn id="gpu54-pcie-out"/><link_ctn id="nic54-out"/></route>
    <route dst="gpu54" src="node6-gate" symmetrical="NO"><link_ctn id="nic54-in"/><link_ctn id="gpu54-pcie-in"/></route>
    <route src="gpu55" dst="gpu48" symmetrical="NO"><link_ctn id="gpu55-nvlink-out"/><link_ctn id="gpu48-nvlink-in"/></route>
    <route src="gpu55" dst="gpu49" symmetrical="NO"><link_ctn id="gpu55-nvlink-out"/><link_ctn id="gpu49-nvlink-in"/></route>
    <route src="gpu55" dst="gpu50" symmetrical="NO"><link_ctn id="gpu55-nvlink-out"/><link_ctn id="gpu50-nvlink-in"/></route>
    <route src="gpu55" dst="gpu51" symmetrical="NO"><link_ctn id="gpu55-nvlink-out"/><link_ctn id="gpu51-nvlink-in"/></route>
    <route src="gpu55" dst="gpu52" symmetrical="NO"><link_ctn id="gpu55-nvlink-out"/><link_ctn id="gpu52-nvlink-in"/></route>
    <route src="gpu55" dst="gpu53" symmetrical="NO"><link_ctn id="gpu55-nvlink-out"/><link_ctn id="gpu53-nvlink-in"/></route>
    <route src="gpu55" dst="gpu54" symmetrical="NO"><link_ctn id="gpu55-nvlink-out"/><link_ctn id="gpu54-nvlink-in"/></route>
    <route src="gpu55" dst="node6-gate" symmetrical="NO"><link_ctn id="gpu55-pcie-out"/><link_ctn id="nic55-out"/></route>
    <route dst="gpu55" src="node6-gate" symmetrical="NO"><link_ctn id="nic55-in"/><link_ctn id="gpu55-pcie-in"/></route>
  </zone>
  <zone id="node7" routing="Full">
    <host id="gpu56" speed="989000000000000f"/>
    <host id="gpu57" speed="989000000000000f"/>
    <host id="gpu58" speed="989000000000000f"/>
    <host id="gpu59" speed="989000000000000f"/>
    <host id="gpu60" speed="989000000000000f"/>
    <host id="gpu61" speed="989000000000000f"/>
    <host id="gpu62" speed="989000000000000f"/>
    <host id="gpu63" speed="989000000000000f"/>
    <router id="node7-gate"/>
    <link id="gpu56-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu56-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu57-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu57-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu58-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu58-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu59-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu59-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu60-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu60-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu61-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu61-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu62-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu62-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu63-nvlink-out" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu63-nvlink-in" bandwidth="450000000000Bps" latency="1.5e-07s"/>
    <link id="gpu56-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu56-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu57-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu57-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu58-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu58-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu59-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu59-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu60-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu60-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu61-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu61-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu62-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu62-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu63-pcie-out" bandwidth="64000000000Bps" latency="0s"/>
    <link id="gpu63-pcie-in" bandwidth="64000000000Bps" latency="0s"/>
    <link id="nic56-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic56-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic57-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic57-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic58-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic58-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic59-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic59-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic60-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic60-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic61-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic61-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic62-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic62-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic63-out" bandwidth="50000000000Bps" latency="1e-06s"/>
    <link id="nic63-in" bandwidth="50000000000Bps" latency="1e-06s"/>
    <route src="gpu56" dst="gpu57" symmetrical="NO"><link_ctn id="gpu56-nvlink-out"/><link_ctn id="gpu57-nvlink-in"/></route>
    <route src="gpu56" dst="gpu58" symmetrical="NO"><link_ctn id="gpu56-nvlink-out"/><link_ctn id="gpu58-nvlink-in"/></route>
    <route src="gpu56" dst="gpu59" symmetrical="NO"><link_ctn id="gpu56-nvlink-out"/><link_ctn id="gpu59-nvlink-in"/></route>
    <route src="gpu56" dst="gpu60" symmetrical="NO"><link_ctn id="gpu56-nvlink-out"/><link_ctn id="gpu60-nvlink-in"/></route>
    <route src="gpu56" dst="gpu61" symmetrical="NO"><link_ctn id="gpu56-nvlink-out"/><link_ctn id="gpu61-nvlink-in"/></route>
    <route src="gpu56" dst="gpu62" symmetrical="NO"><link_ctn id="gpu56-nvlink-out"/><link_ctn id="gpu62-nvlink-in"/></route>
    <route src="gpu56" dst="gpu63" symmetrical="NO"><link_ctn id="gpu56-nvlink-out"/><link_ctn id="gpu63-nvlink-in"/></route>
    <route src="gpu56" dst="node7-gate" symmetrical="NO"><link_ctn id="gpu56-pcie-out"/><link_ctn id="nic56-out"/></route>
    <route dst="gpu56" src="node7-gate" symmetrical="NO"><link_ctn id="nic56-in"/><link_ctn id="gpu56-pcie-in"/></route>
    <route src="gpu57" dst="gpu56" symmetrical="NO"><link_ctn id="gpu57-nvlink-out"/><link_ctn id="gpu56-nvlink-in"/></route>
    <route src="gpu57" dst="gpu58" symmetrical="NO"><link_ctn id="gpu57-nvlink-out"/><link_ctn id="gpu58-nvlink-in"/></route>
    <route src="gpu57" dst="gpu59" symmetrical="NO"><link_ctn id="gpu57-nvlink-out"/><link_ctn id="gpu59-nvlink-in"/></route>
    <route src="gpu57" dst="gpu60" symmetrical="NO"><link_ctn id="gpu57-nvlink-out"/><link_ctn id="gpu60-nvlink-in"/></route>
    <route src="gpu57" dst="gpu61" symmetrical="NO"><link_ctn id="gpu57-nvlink-out"/><link_ctn id="gpu61-nvlink-in"/></route>
    <route src="gpu57" dst="gpu62" symmetrical="NO"><link_ctn id="gpu57-nvlink-out"/><link_ctn id="gpu62-nvlink-in"/></route>
    <route src="gpu57" dst="gpu63" symmetrical="NO"><link_ctn id="gpu57-nvlink-out"/><link_ctn id="gpu63-nvlink-in"/></route>
    <route src="gpu57" dst="node7-gate" symmetrical="NO"><link_ctn id="gpu57-pcie-out"/><link_ctn id="nic57-out"/></route>
    <route dst="gpu57" src="node7-gate" symmetrical="NO"><link_ctn id="nic57-in"/><link_ctn id="gpu57-pcie-in"/></route>
    <route src="gpu58" dst="gpu56" symmetrical="NO"><link_ctn id="gpu58-nvlink-out"/><link_ctn id="gpu56-nvlink-in"/></route>
    <route src="gpu58" dst="gpu57" symmetrical="NO"><link_ctn id="gpu58-nvlink-out"/><link_ctn id="gpu57-nvlink-in"/></route>
    <route src="gpu58" dst="gpu59" symmetrical="NO"><link_ctn id="gpu58-nvlink-out"/><link_ctn id="gpu59-nvlink-in"/></route>
    <route src="gpu58" dst="gpu60" symmetrical="NO"><link_ctn id="gpu58-nvlink-out"/><link_ctn id="gpu60-nvlink-in"/></route>
    <route src="gpu58" dst="gpu61" symmetrical="NO"><link_ctn id="gpu58-nvlink-out"/><link_ctn id="gpu61-nvlink-in"/></route>
    <route src="gpu58" dst="gpu62" symmetrical="NO"><link_ctn id="gpu58-nvlink-out"/><link_ctn id="gpu62-nvlink-in"/></route>
    <route src="gpu58" dst="gpu63" symmetrical="NO"><link_ctn id="gpu58-nvlink-out"/><link_ctn id="gpu63-nvlink-in"/></route>
    <route src="gpu58" dst="node7-gate" symmetrical="NO"><link_ctn id="gpu58-pcie-out"/><link_ctn id="nic58-out"/></route>
    <route dst="gpu58" src="node7-gate" symmetrical="NO"><link_ctn id="nic58-in"/><link_ctn id="gpu58-pcie-in"/></route>
    <route src="gpu59" dst="gpu56" symmetrical="NO"><link_ctn id="gpu59-nvlink-out"/><link_ctn id="gpu56-nvlink-in"/></route>
    <route src="gpu59" dst="gpu57" symmetrical="NO"><link_ctn id="gpu59-nvlink-out"/><link_ctn id="gpu57-nvlink-in"/></route>
    <route src="gpu59" dst="gpu58" symmetrical="NO"><link_ctn id="gpu59-nvlink-out"/><link_ctn id="gpu58-nvlink-in"/></route>
    <route src="gpu59" dst="gpu60" symmetrical="NO"><link_ctn id="gpu59-nvlink-out"/><link_ctn id="gpu60-nvlink-in"/></route>
    <route src="gpu59" dst="gpu61" symmetrical="NO"><link_ctn id="gpu59-nvlink-out"/><link_ctn id="gpu61-nvlink-in"/></route>
    <route src="gpu59" dst="gpu62" symmetrical="NO"><link_ctn id="gpu59-nvlink-out"/><link_ctn id="gpu62-nvlink-in"/></route>
    <route src="gpu59" dst="gpu63" symmetrical="NO"><link_ctn id="gpu59-nvlink-out"/><link_ctn id="gpu63-nvlink-in"/></route>
    <route src="gpu59" dst="node7-gate" symmetrical="NO"><link_ctn id="gpu59-pcie-out"/><link_ctn id="nic59-out"/></route>
    <route dst="gpu59" src="node7-gate" symmetrical="NO"><link_ctn id="nic59-in"/><link_ctn id="gpu59-pcie-in"/></route>
    <route src="gpu60" dst="gpu56" symmetrical="NO"><link_ctn id="gpu60-nvlink-out"/><link_ctn id="gpu56-nvlink-in"/></route>
    <route src="gpu60" dst="gpu57" symmetrical="NO"><link_ctn id="gpu60-nvlink-out"/><link_ctn id="gpu57-nvlink-in"/></route>
    <route src="gpu60" dst="gpu58" symmetrical="NO"><link_ctn id="gpu60-nvlink-out"/><link_ctn id="gpu58-nvlink-in"/></route>
    <route src="gpu60" dst="gpu59" symmetrical="NO"><link_ctn id="gpu60-nvlink-out"/><link_ctn id="gpu59-nvlink-in"/></route>
    <route src="gpu60" dst="gpu61" symmetrical="NO"><link_ctn id="gpu60-nvlink-out"/><link_ctn id="gpu61-nvlink-in"/></route>
    <route src="gpu60" dst="gpu62" symmetrical="NO"><link_ctn id="gpu60-nvlink-out"/><link_ctn id="gpu62-nvlink-in"/></route>
    <route src="gpu60" dst="gpu63" symmetrical="NO"><link_ctn id="gpu60-nvlink-out"/><link_ctn id="gpu63-nvlink-in"/></route>
    <route src="gpu60" dst="node7-gate" symmetrical="NO"><link_ctn id="gpu60-pcie-out"/><link_ctn id="nic60-out"/></route>
    <route dst="gpu60" src="node7-gate" symmetrical="NO"><link_ctn id="nic60-in"/><link_ctn id="gpu60-pcie-in"/></route>
    <route src="gpu61" dst="gpu56" symmetrical="NO"><link_ctn id="gpu61-nvlink-out"/><link_ctn id="gpu56-nvlink-in"/></route>
    <route src="gpu61" dst="gpu57" symmetrical="NO"><link_ctn id="gpu61-nvlink-out"/><link_ctn id="gpu57-nvlink-in"/></route>
    <route src="gpu61" dst="gpu58" symmetrical="NO"><link_ctn id="gpu61-nvlink-out"/><link_ctn id="gpu58-nvlink-in"/></route>
    <route src="gpu61" dst="gpu59" symmetrical="NO"><link_ctn id="gpu61-nvlink-out"/><link_ctn id="gpu59-nvlink-in"/></route>
    <route src="gpu61" dst="gpu60" symmetrical="NO"><link_ctn id="gpu61-nvlink-out"/><link_ctn id="gpu60-nvlink-in"/></route>
    <route src="gpu61" dst="gpu62" symmetrical="NO"><link_ctn id="gpu61-nvlink-out"/><link_ctn id="gpu62-nvlink-in"/></route>
    <route src="gpu61" dst="gpu63" symmetrical="NO"><link_ctn id="gpu61-nvlink-out"/><link_ctn id="gpu63-nvlink-in"/></route>
    <route src="gpu61" dst="node7-gate" symmetrical="NO"><link_ctn id="gpu61-pcie-out"/><link_ctn id="nic61-out"/></route>
    <route dst="gpu61" src="node7-gate" symmetrical="NO"><link_ctn id="nic61-in"/><link_ctn id="gpu61-pcie-in"/></route>
    <route src="gpu62" dst="gpu56" symmetrical="NO"><link_ctn id="gpu62-nvlink-out"/><link_ctn id="gpu56-nvlink-in"/></route>
    <route src="gpu62" dst="gpu57" symmetrical="NO"><link_ctn id="gpu62-nvlink-out"/><link_ctn id="gpu57-nvlink-in"/></route>
    <route src="gpu62" dst="gpu58" symmetrical="NO"><link_ctn id="gpu62-nvlink-out"/><link_ctn id="gpu58-nvlink-in"/></route>
    <route src="gpu62" dst="gpu59" symmetrical="NO"><link_ctn id="gpu62-nvlink-out"/><link_ctn id="gpu59-nvlink-in"/></route>
    <route src="gpu62" dst="gpu60" symmetrical="NO"><link_ctn id="gpu62-nvlink-out"/><link_ctn id="gpu60-nvlink-in"/></route>
    <route src="gpu62" dst="gpu61" symmetrical="NO"><link_ctn id="gpu62-nvlink-out"/><link_ctn id="gpu61-nvlink-in"/></route>
    <route src="gpu62" dst="gpu63" symmetrical="NO"><link_ctn id="gpu62-nvlink-out"/><link_ctn id="gpu63-nvlink-in"/></route>
    <route src="gpu62" dst="node7-gate" symmetrical="NO"><link_ctn id="gpu62-pcie-out"/><link_ctn id="nic62-out"/></route>
    <route dst="gpu62" src="node7-gate" symmetrical="NO"><link_ctn id="nic62-in"/><link_ctn id="gpu62-pcie-in"/></route>
    <route src="gpu63" dst="gpu56" symmetrical="NO"><link_ctn id="gpu63-nvlink-out"/><link_ctn id="gpu56-nvlink-in"/></route>
    <route src="gpu63" dst="gpu57" symmetrical="NO"><link_ctn id="gpu63-nvlink-out"/><link_ctn id="gpu57-nvlink-in"/></route>
    <route src="gpu63" dst="gpu58" symmetrical="NO"><link_ctn id="gpu63-nvlink-out"/><link_ctn id="gpu58-nvlink-in"/></route>
    <route src="gpu63" dst="gpu59" symmetrical="NO"><link_ctn id="gpu63-nvlink-out"/><link_ctn id="gpu59-nvlink-in"/></route>
    <route src="gpu63" dst="gpu60" symmetrical="NO"><link_ctn id="gpu63-nvlink-out"/><link_ctn id="gpu60-nvlink-in"/></route>
    <route src="gpu63" dst="gpu61" symmetrical="NO"><link_ctn id="gpu63-nvlink-out"/><link_ctn id="gpu61-nvlink-in"/></route>
    <route src="gpu63" dst="gpu62" symmetrical="NO"><link_ctn id="gpu63-nvlink-out"/><link_ctn id="gpu62-nvlink-in"/></route>
    <route src="gpu63" dst="node7-gate" symmetrical="NO"><link_ctn id="gpu63-pcie-out"/><link_ctn id="nic63-out"/></route>
    <route dst="gpu63" src="node7-gate" symmetrical="NO"><link_ctn id="nic63-in"/><link_ctn id="gpu63-pcie-in"/></route>
  </zone>
  <zoneRoute src="node0" dst="node1" gw_src="node0-gate" gw_dst="node1-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node0" dst="node2" gw_src="node0-gate" gw_dst="node2-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node0" dst="node3" gw_src="node0-gate" gw_dst="node3-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node0" dst="node4" gw_src="node0-gate" gw_dst="node4-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node0" dst="node5" gw_src="node0-gate" gw_dst="node5-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node0" dst="node6" gw_src="node0-gate" gw_dst="node6-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node0" dst="node7" gw_src="node0-gate" gw_dst="node7-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node1" dst="node0" gw_src="node1-gate" gw_dst="node0-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node1" dst="node2" gw_src="node1-gate" gw_dst="node2-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node1" dst="node3" gw_src="node1-gate" gw_dst="node3-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node1" dst="node4" gw_src="node1-gate" gw_dst="node4-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node1" dst="node5" gw_src="node1-gate" gw_dst="node5-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node1" dst="node6" gw_src="node1-gate" gw_dst="node6-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node1" dst="node7" gw_src="node1-gate" gw_dst="node7-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node2" dst="node0" gw_src="node2-gate" gw_dst="node0-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node2" dst="node1" gw_src="node2-gate" gw_dst="node1-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node2" dst="node3" gw_src="node2-gate" gw_dst="node3-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node2" dst="node4" gw_src="node2-gate" gw_dst="node4-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node2" dst="node5" gw_src="node2-gate" gw_dst="node5-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node2" dst="node6" gw_src="node2-gate" gw_dst="node6-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node2" dst="node7" gw_src="node2-gate" gw_dst="node7-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node3" dst="node0" gw_src="node3-gate" gw_dst="node0-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node3" dst="node1" gw_src="node3-gate" gw_dst="node1-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node3" dst="node2" gw_src="node3-gate" gw_dst="node2-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node3" dst="node4" gw_src="node3-gate" gw_dst="node4-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node3" dst="node5" gw_src="node3-gate" gw_dst="node5-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node3" dst="node6" gw_src="node3-gate" gw_dst="node6-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node3" dst="node7" gw_src="node3-gate" gw_dst="node7-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node4" dst="node0" gw_src="node4-gate" gw_dst="node0-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node4" dst="node1" gw_src="node4-gate" gw_dst="node1-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node4" dst="node2" gw_src="node4-gate" gw_dst="node2-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node4" dst="node3" gw_src="node4-gate" gw_dst="node3-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node4" dst="node5" gw_src="node4-gate" gw_dst="node5-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node4" dst="node6" gw_src="node4-gate" gw_dst="node6-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node4" dst="node7" gw_src="node4-gate" gw_dst="node7-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node5" dst="node0" gw_src="node5-gate" gw_dst="node0-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node5" dst="node1" gw_src="node5-gate" gw_dst="node1-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node5" dst="node2" gw_src="node5-gate" gw_dst="node2-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node5" dst="node3" gw_src="node5-gate" gw_dst="node3-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node5" dst="node4" gw_src="node5-gate" gw_dst="node4-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node5" dst="node6" gw_src="node5-gate" gw_dst="node6-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node5" dst="node7" gw_src="node5-gate" gw_dst="node7-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node6" dst="node0" gw_src="node6-gate" gw_dst="node0-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node6" dst="node1" gw_src="node6-gate" gw_dst="node1-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node6" dst="node2" gw_src="node6-gate" gw_dst="node2-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node6" dst="node3" gw_src="node6-gate" gw_dst="node3-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node6" dst="node4" gw_src="node6-gate" gw_dst="node4-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node6" dst="node5" gw_src="node6-gate" gw_dst="node5-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node6" dst="node7" gw_src="node6-gate" gw_dst="node7-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node7" dst="node0" gw_src="node7-gate" gw_dst="node0-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node7" dst="node1" gw_src="node7-gate" gw_dst="node1-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node7" dst="node2" gw_src="node7-gate" gw_dst="node2-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node7" dst="node3" gw_src="node7-gate" gw_dst="node3-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node7" dst="node4" gw_src="node7-gate" gw_dst="node4-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node7" dst="node5" gw_src="node7-gate" gw_dst="node5-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
  <zoneRoute src="node7" dst="node6" gw_src="node7-gate" gw_dst="node6-gate" symmetrical="NO"><link_ctn id="switch"/></zoneRoute>
</zone>
</platform>
