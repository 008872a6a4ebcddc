<!-- Optical flow (López et al. 2019). -->
<Policies>
  <Policy id="0" OptimizationMethod="gradient">
    <costfunction name="FOEAvoidance" coeff="3"/>
    <costfunction name="GoalReachingForce"/>
  </Policy>
</Policies>
