<!-- Social forces (Helbing and Molnár 1995). -->
<Policies>
  <Policy id="0" OptimizationMethod="gradient" RelaxationTime="0.5">
    <costfunction name="SocialForcesAvoidance"/>
    <costfunction name="GoalReachingForce"/>
  </Policy>
</Policies>
