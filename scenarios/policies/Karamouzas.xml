<!-- Small, early adaptations (Karamouzas and Overmars 2010). -->
<Policies>
  <Policy id="0" OptimizationMethod="sampling"
          SamplingBaseDirection="preferred velocity" SamplingRadius="maximum speed"
          SpeedSamples="15" AngleSamples="19" IncludeBaseAsSample="true">
    <costfunction name="Karamouzas"/>
  </Policy>
</Policies>
