<!-- A small toric world, with an inflow and someone who is too fast to turn in to their goal. -->
<Simulation delta_time="0.25" end_time="60">
  <World type="Toric" width="12" height="9">
    <Obstacles><Obstacle><Point x="5" y="-4"/><Point x="5.5" y="-4"/><Point x="5.5" y="-3"/></Obstacle></Obstacles>
  </World>
  <Policies>
    <Policy id="0" OptimizationMethod="global"><costfunction name="ORCA" range="2"/></Policy>
    <Policy id="1" OptimizationMethod="gradient"><costfunction name="GoalReachingForce"/></Policy>
  </Policies>
  <Agents>
    <Agent rad="0.02" max_acceleration="2" pref_speed="1.8">
      <pos x="0" y="2"/><goal x="0" y="1"/><vel x="1.8" y="0"/><Policy id="1"/>
    </Agent>
    <Agent><pos x="-3" y="-2"/><goal x="900" y="-2"/><Policy id="0"/></Agent>
    <Agent remove_at_goal="true"><pos x="-5" y="-3.5"/><goal x="-3.9" y="-3.5"/><Policy id="0"/></Agent>
  </Agents>
  <Sources><Source area="5,3,6,4.5" rate="0.7" goal="900,4"/></Sources>
  <Outputs>
    <Processor name="PedestrianTrajectory"/>
    <Processor name="FootStep"/>
    <Processor name="PedestrianVelocity" backSteps="3"/>
    <Processor name="Flow" measurementLineId="-4,-4.5,-4,-1"/>
    <Processor name="Flow" id="short" measurementLineId="-3.9,-4,-3.9,-3"/>
    <Processor name="AreaDensityCounting" measurementAreaId="-5.5,-4,-4.5,-3"/>
    <Processor name="AreaSpeed" measurementAreaId="2,-4.4,3,-4"/>
  </Outputs>
</Simulation>
