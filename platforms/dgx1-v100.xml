<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
<zone id="cluster" routing="Full">
  <prop id="simshard.description" value="NVIDIA DGX-1: 8 V100s in the hybrid cube mesh, 4 x 100 Gb/s InfiniBand"/>
  <prop id="simshard.gpu" value="v100"/>
  <prop id="simshard.gpu_memory" value="34359738368"/>
  <prop id="simshard.gpu_memory_bandwidth" value="900000000000"/>
  <prop id="simshard.host_memory" value="549755813888"/>
  <prop id="simshard.host_bandwidth" value="16000000000"/>
  <prop id="simshard.gpus_per_node" value="8"/>
  <prop id="simshard.intra" value="cube_mesh"/>
  <prop id="simshard.nics_per_node" value="4"/>
  <prop id="simshard.fabric" value="infiniband"/>
  <zone id="node0" routing="Full">
    <host id="gpu0" speed="125000000000000f"/>
    <host id="gpu1" speed="125000000000000f"/>
    <host id="gpu2" speed="125000000000000f"/>
    <host id="gpu3" speed="125000000000000f"/>
    <host id="gpu4" speed="125000000000000f"/>
    <host id="gpu5" speed="125000000000000f"/>
    <host id="gpu6" speed="125000000000000f"/>
    <host id="gpu7" speed="125000000000000f"/>
    <router id="node0-gate"/>
    <link id="gpu0-pcie-out" bandwidth="16000000000Bps" latency="1.5e-07s"/>
    <link id="gpu0-pcie-in" bandwidth="16000000000Bps" latency="1.5e-07s"/>
    <link id="gpu1-pcie-out" bandwidth="16000000000Bps" latency="1.5e-07s"/>
    <link id="gpu1-pcie-in" bandwidth="16000000000Bps" latency="1.5e-07s"/>
    <link id="gpu2-pcie-out" bandwidth="16000000000Bps" latency="1.5e-07s"/>
    <link id="gpu2-pcie-in" bandwidth="16000000000Bps" latency="1.5e-07s"/>
    <link id="gpu3-pcie-out" bandwidth="16000000000Bps" latency="1.5e-07s"/>
    <link id="gpu3-pcie-in" bandwidth="16000000000Bps" latency="1.5e-07s"/>
    <link id="gpu4-pcie-out" bandwidth="16000000000Bps" latency="1.5e-07s"/>
    <link id="gpu4-pcie-in" bandwidth="16000000000Bps" latency="1.5e-07s"/>
    <link id="gpu5-pcie-out" bandwidth="16000000000Bps" latency="1.5e-07s"/>
    <link id="gpu5-pcie-in" bandwidth="16000000000Bps" latency="1.5e-07s"/>
    <link id="gpu6-pcie-out" bandwidth="16000000000Bps" latency="1.5e-07s"/>
    <link id="gpu6-pcie-in" bandwidth="16000000000Bps" latency="1.5e-07s"/>
    <link id="gpu7-pcie-out" bandwidth="16000000000Bps" latency="1.5e-07s"/>
    <link id="gpu7-pcie-in" bandwidth="16000000000Bps" latency="1.5e-07s"/>
    <link id="nvlink-0-1" bandwidth="25000000000Bps" latency="3e-07s"/>
    <link id="nvlink-0-2" bandwidth="25000000000Bps" latency="3e-07s"/>
    <link id="nvlink-0-3" bandwidth="50000000000Bps" latency="3e-07s"/>
    <link id="nvlink-0-4" bandwidth="50000000000Bps" latency="3e-07s"/>
    <link id="nvlink-1-0" bandwidth="25000000000Bps" latency="3e-07s"/>
    <link id="nvlink-1-2" bandwidth="50000000000Bps" latency="3e-07s"/>
    <link id="nvlink-1-3" bandwidth="25000000000Bps" latency="3e-07s"/>
    <link id="nvlink-1-5" bandwidth="50000000000Bps" latency="3e-07s"/>
    <link id="nvlink-2-0" bandwidth="25000000000Bps" latency="3e-07s"/>
    <link id="nvlink-2-1" bandwidth="50000000000Bps" latency="3e-07s"/>
    <link id="nvlink-2-3" bandwidth="50000000000Bps" latency="3e-07s"/>
    <link id="nvlink-2-6" bandwidth="25000000000Bps" latency="3e-07s"/>
    <link id="nvlink-3-0" bandwidth="50000000000Bps" latency="3e-07s"/>
    <link id="nvlink-3-1" bandwidth="25000000000Bps" latency="3e-07s"/>
    <link id="nvlink-3-2" bandwidth="50000000000Bps" latency="3e-07s"/>
    <link id="nvlink-3-7" bandwidth="25000000000Bps" latency="3e-07s"/>
    <link id="nvlink-4-0" bandwidth="50000000000Bps" latency="3e-07s"/>
    <link id="nvlink-4-5" bandwidth="25000000000Bps" latency="3e-07s"/>
    <link id="nvlink-4-6" bandwidth="25000000000Bps" latency="3e-07s"/>
    <link id="nvlink-4-7" bandwidth="50000000000Bps" latency="3e-07s"/>
    <link id="nvlink-5-1" bandwidth="50000000000Bps" latency="3e-07s"/>
    <link id="nvlink-5-4" bandwidth="25000000000Bps" latency="3e-07s"/>
    <link id="nvlink-5-6" bandwidth="50000000000Bps" latency="3e-07s"/>
    <link id="nvlink-5-7" bandwidth="25000000000Bps" latency="3e-07s"/>
    <link id="nvlink-6-2" bandwidth="25000000000Bps" latency="3e-07s"/>
    <link id="nvlink-6-4" bandwidth="25000000000Bps" latency="3e-07s"/>
    <link id="nvlink-6-5" bandwidth="50000000000Bps" latency="3e-07s"/>
    <link id="nvlink-6-7" bandwidth="50000000000Bps" latency="3e-07s"/>
    <link id="nvlink-7-3" bandwidth="25000000000Bps" latency="3e-07s"/>
    <link id="nvlink-7-4" bandwidth="50000000000Bps" latency="3e-07s"/>
    <link id="nvlink-7-5" bandwidth="25000000000Bps" latency="3e-07s"/>
    <link id="nvlink-7-6" bandwidth="50000000000Bps" latency="3e-07s"/>
    <route src="gpu0" dst="gpu1" symmetrical="NO"><link_ctn id="nvlink-0-1"/></route>
    <route src="gpu0" dst="gpu2" symmetrical="NO"><link_ctn id="nvlink-0-2"/></route>
    <route src="gpu0" dst="gpu3" symmetrical="NO"><link_ctn id="nvlink-0-3"/></route>
    <route src="gpu0" dst="gpu4" symmetrical="NO"><link_ctn id="nvlink-0-4"/></route>
    <route src="gpu0" dst="gpu5" symmetrical="NO"><link_ctn id="gpu0-pcie-out"/><link_ctn id="gpu5-pcie-in"/></route>
    <route src="gpu0" dst="gpu6" symmetrical="NO"><link_ctn id="gpu0-pcie-out"/><link_ctn id="gpu6-pcie-in"/></route>
    <route src="gpu0" dst="gpu7" symmetrical="NO"><link_ctn id="gpu0-pcie-out"/><link_ctn id="gpu7-pcie-in"/></route>
    <route src="gpu1" dst="gpu0" symmetrical="NO"><link_ctn id="nvlink-1-0"/></route>
    <route src="gpu1" dst="gpu2" symmetrical="NO"><link_ctn id="nvlink-1-2"/></route>
    <route src="gpu1" dst="gpu3" symmetrical="NO"><link_ctn id="nvlink-1-3"/></route>
    <route src="gpu1" dst="gpu4" symmetrical="NO"><link_ctn id="gpu1-pcie-out"/><link_ctn id="gpu4-pcie-in"/></route>
    <route src="gpu1" dst="gpu5" symmetrical="NO"><link_ctn id="nvlink-1-5"/></route>
    <route src="gpu1" dst="gpu6" symmetrical="NO"><link_ctn id="gpu1-pcie-out"/><link_ctn id="gpu6-pcie-in"/></route>
    <route src="gpu1" dst="gpu7" symmetrical="NO"><link_ctn id="gpu1-pcie-out"/><link_ctn id="gpu7-pcie-in"/></route>
    <route src="gpu2" dst="gpu0" symmetrical="NO"><link_ctn id="nvlink-2-0"/></route>
    <route src="gpu2" dst="gpu1" symmetrical="NO"><link_ctn id="nvlink-2-1"/></route>
    <route src="gpu2" dst="gpu3" symmetrical="NO"><link_ctn id="nvlink-2-3"/></route>
    <route src="gpu2" dst="gpu4" symmetrical="NO"><link_ctn id="gpu2-pcie-out"/><link_ctn id="gpu4-pcie-in"/></route>
    <route src="gpu2" dst="gpu5" symmetrical="NO"><link_ctn id="gpu2-pcie-out"/><link_ctn id="gpu5-pcie-in"/></route>
    <route src="gpu2" dst="gpu6" symmetrical="NO"><link_ctn id="nvlink-2-6"/></route>
    <route src="gpu2" dst="gpu7" symmetrical="NO"><link_ctn id="gpu2-pcie-out"/><link_ctn id="gpu7-pcie-in"/></route>
    <route src="gpu3" dst="gpu0" symmetrical="NO"><link_ctn id="nvlink-3-0"/></route>
    <route src="gpu3" dst="gpu1" symmetrical="NO"><link_ctn id="nvlink-3-1"/></route>
    <route src="gpu3" dst="gpu2" symmetrical="NO"><link_ctn id="nvlink-3-2"/></route>
    <route src="gpu3" dst="gpu4" symmetrical="NO"><link_ctn id="gpu3-pcie-out"/><link_ctn id="gpu4-pcie-in"/></route>
    <route src="gpu3" dst="gpu5" symmetrical="NO"><link_ctn id="gpu3-pcie-out"/><link_ctn id="gpu5-pcie-in"/></route>
    <route src="gpu3" dst="gpu6" symmetrical="NO"><link_ctn id="gpu3-pcie-out"/><link_ctn id="gpu6-pcie-in"/></route>
    <route src="gpu3" dst="gpu7" symmetrical="NO"><link_ctn id="nvlink-3-7"/></route>
    <route src="gpu4" dst="gpu0" symmetrical="NO"><link_ctn id="nvlink-4-0"/></route>
    <route src="gpu4" dst="gpu1" symmetrical="NO"><link_ctn id="gpu4-pcie-out"/><link_ctn id="gpu1-pcie-in"/></route>
    <route src="gpu4" dst="gpu2" symmetrical="NO"><link_ctn id="gpu4-pcie-out"/><link_ctn id="gpu2-pcie-in"/></route>
    <route src="gpu4" dst="gpu3" symmetrical="NO"><link_ctn id="gpu4-pcie-out"/><link_ctn id="gpu3-pcie-in"/></route>
    <route src="gpu4" dst="gpu5" symmetrical="NO"><link_ctn id="nvlink-4-5"/></route>
    <route src="gpu4" dst="gpu6" symmetrical="NO"><link_ctn id="nvlink-4-6"/></route>
    <route src="gpu4" dst="gpu7" symmetrical="NO"><link_ctn id="nvlink-4-7"/></route>
    <route src="gpu5" dst="gpu0" symmetrical="NO"><link_ctn id="gpu5-pcie-out"/><link_ctn id="gpu0-pcie-in"/></route>
    <route src="gpu5" dst="gpu1" symmetrical="NO"><link_ctn id="nvlink-5-1"/></route>
    <route src="gpu5" dst="gpu2" symmetrical="NO"><link_ctn id="gpu5-pcie-out"/><link_ctn id="gpu2-pcie-in"/></route>
    <route src="gpu5" dst="gpu3" symmetrical="NO"><link_ctn id="gpu5-pcie-out"/><link_ctn id="gpu3-pcie-in"/></route>
    <route src="gpu5" dst="gpu4" symmetrical="NO"><link_ctn id="nvlink-5-4"/></route>
    <route src="gpu5" dst="gpu6" symmetrical="NO"><link_ctn id="nvlink-5-6"/></route>
    <route src="gpu5" dst="gpu7" symmetrical="NO"><link_ctn id="nvlink-5-7"/></route>
    <route src="gpu6" dst="gpu0" symmetrical="NO"><link_ctn id="gpu6-pcie-out"/><link_ctn id="gpu0-pcie-in"/></route>
    <route src="gpu6" dst="gpu1" symmetrical="NO"><link_ctn id="gpu6-pcie-out"/><link_ctn id="gpu1-pcie-in"/></route>
    <route src="gpu6" dst="gpu2" symmetrical="NO"><link_ctn id="nvlink-6-2"/></route>
    <route src="gpu6" dst="gpu3" symmetrical="NO"><link_ctn id="gpu6-pcie-out"/><link_ctn id="gpu3-pcie-in"/></route>
    <route src="gpu6" dst="gpu4" symmetrical="NO"><link_ctn id="nvlink-6-4"/></route>
    <route src="gpu6" dst="gpu5" symmetrical="NO"><link_ctn id="nvlink-6-5"/></route>
    <route src="gpu6" dst="gpu7" symmetrical="NO"><link_ctn id="nvlink-6-7"/></route>
    <route src="gpu7" dst="gpu0" symmetrical="NO"><link_ctn id="gpu7-pcie-out"/><link_ctn id="gpu0-pcie-in"/></route>
    <route src="gpu7" dst="gpu1" symmetrical="NO"><link_ctn id="gpu7-pcie-out"/><link_ctn id="gpu1-pcie-in"/></route>
    <route src="gpu7" dst="gpu2" symmetrical="NO"><link_ctn id="gpu7-pcie-out"/><link_ctn id="gpu2-pcie-in"/></route>
    <route src="gpu7" dst="gpu3" symmetrical="NO"><link_ctn id="nvlink-7-3"/></route>
    <route src="gpu7" dst="gpu4" symmetrical="NO"><link_ctn id="nvlink-7-4"/></route>
    <route src="gpu7" dst="gpu5" symmetrical="NO"><link_ctn id="nvlink-7-5"/></route>
    <route src="gpu7" dst="gpu6" symmetrical="NO"><link_ctn id="nvlink-7-6"/></route>
  </zone>
</zone>
</platform>
