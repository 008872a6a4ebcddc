<!-- The universal power law (Karamouzas, Skinner and Guy 2014). -->
<Policies>
  <Policy id="0" OptimizationMethod="gradient" RelaxationTime="0.5">
    <costfunction name="PowerLaw"/>
    <costfunction name="GoalReachingForce"/>
  </Policy>
</Policies>
