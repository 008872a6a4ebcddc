<!-- Passing before or after (Paris, Pettré and Donikian 2007). -->
<Policies>
  <Policy id="0" OptimizationMethod="sampling"
          SamplingBaseDirection="unit" SamplingAngle="360" SamplingRadius="maximum speed"
          SpeedSamples="4" AngleSamples="36">
    <costfunction name="Paris"/>
  </Policy>
</Policies>
