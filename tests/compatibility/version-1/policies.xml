<?xml version='1.0' encoding='utf-8'?>
<Policies format_version="1">
  <Policy id="0" OptimizationMethod="global" SeeThroughWalls="false">
    <costfunction name="ORCA" range="3" timeHorizon="2"/>
  </Policy>
  <Policy id="1" OptimizationMethod="sampling" SamplingType="random" SamplingRadius="maximum speed">
    <costfunction name="RVO" coeff="1.5"/>
  </Policy>
</Policies>
