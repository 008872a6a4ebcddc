<!-- Reciprocal velocity obstacles (van den Berg, Lin and Manocha 2008). -->
<Policies>
  <Policy id="0" OptimizationMethod="sampling" SamplingType="random" RandomSamples="250"
          SamplingBase="current velocity" SamplingRadius="maximum acceleration"
          SamplingBaseDirection="unit" SamplingAngle="360">
    <costfunction name="RVO"/>
  </Policy>
</Policies>
