<!-- A long free path with little turning (van Toll et al. 2020). -->
<Policies>
  <Policy id="0" OptimizationMethod="sampling" RelaxationTime="0.25"
          SamplingBaseDirection="preferred velocity" SpeedSamples="2" AngleSamples="19">
    <costfunction name="VanToll"/>
  </Policy>
</Policies>
