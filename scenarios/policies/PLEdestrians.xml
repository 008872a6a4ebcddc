<!-- The principle of least effort (Guy et al. 2010). -->
<Policies>
  <Policy id="0" OptimizationMethod="sampling" RelaxationTime="0.5"
          SamplingBaseDirection="unit" SamplingAngle="360" SamplingRadius="maximum speed"
          SpeedSamples="4" AngleSamples="36">
    <costfunction name="PLEdestrians"/>
  </Policy>
</Policies>
