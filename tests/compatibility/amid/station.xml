<!-- A hall with two gates, a desk and three inflows. -->
<Simulation delta_time="0.1" end_time="60">
  <World type="Planar" xmin="-1" xmax="15" ymin="-1" ymax="9">
    <FloorPlan wkt="POLYGON ((0 0, 14 0, 14 8, 0 8, 0 0), (8 2.2, 8.3 2.2, 8.3 5.8, 8 5.8, 8 2.2))"/>
  </World>
  <Policies>
    <Policy id="0" OptimizationMethod="gradient" ContactForceScale="20">  <!-- soft, so that rounding does not grow -->
      <costfunction name="GoalReachingForce" coeff="0.4"/>
      <costfunction name="SocialForcesAvoidance" range="2" dt="0" obstacles="false"/>
    </Policy>
    <Policy id="1" OptimizationMethod="gradient" ContactForceScale="0"><costfunction name="GoalReachingForce"/></Policy>
  </Policies>
  <Agents>
    <Agent id="40" rad="0.2"><pos x="1" y="7"/><Policy id="0"/><Journey id="desk" reaction_time="1"/></Agent>
    <Agent id="41" rad="0.2" start_time="9" remove_at_goal="true">
      <pos x="7" y="7"/><Policy id="0"/><Journey id="leave" reaction_time="1.5"/>
      <color r="1" g="2" b="3"/><Component name="Ticket" price="7"/>
    </Agent>
    <Agent id="42" rad="0.2"><pos x="10" y="4"/><goal x="11" y="4"/><Policy id="0"/></Agent>
    <!-- For the diagnosis: one in a wall, one who gets nowhere, and two on one spot. -->
    <Agent id="30" rad="0.1" max_acceleration="0.001"><pos x="8.15" y="3"/><goal x="8.15" y="5"/><Policy id="1"/></Agent>
    <Agent id="31" rad="0.2" max_acceleration="0.001"><pos x="13.5" y="5.5"/><goal x="13.5" y="2"/><Policy id="1"/></Agent>
    <Agent id="32" rad="0.2"><pos x="0.5" y="0.5"/><Policy id="1"/></Agent>
    <Agent id="33" rad="0.2"><pos x="0.5" y="0.5"/><Policy id="1"/></Agent>
    <Agent id="44" rad="0.2" pref_speed="1.1" max_speed="1.2" mass="2" max_acceleration="3">
      <pos x="13" y="4"/><goal x="2" y="5"/><Policy id="0"/><color r="9" g="8" b="7"/>
    </Agent>
  </Agents>
  <Navigation>
    <Place id="north" area="11,6.5,14,8" capacity="0.4"/>
    <Place id="south" area="11,0,14,1.5" capacity="0.5"/>
    <Place id="desk" point="3,6.5" radius="0.9"/>
    <Place id="kiosk" area="3,0,5,1.5"/>
    <Door id="upper" line="8.15,5.8,8.15,8" open="false" open_at="4 13" close_at="9.5"/>
    <Door id="lower" line="8.15,0,8.15,2.2"/>
    <Journey id="leave"><Go to="north south" choose="queue"/></Journey>
    <Journey id="shop">
      <Go to="desk kiosk" shares="1 2" wait="2.5"/>
      <Go to="north south" choose="queue"/>
    </Journey>
  </Navigation>
  <Sources>
    <Source id="street" area="0,2,2,5" rate="1.1" journey="shop" rad="uniform(0.16, 0.22)"
            pref_speed="normal(1.3, 0.15)" reaction_time="uniform(0, 1)">
      <Component name="Ticket" price="2"/>
    </Source>
    <Source id="lift" area="5.5,3.7,6.1,4.3" count="25" journey="leave" rad="uniform(0.17, 0.24)"
            reaction_time="uniform(1, 2)"/>
    <Source area="9,2.5,10,3.5" density="2" start_time="10" goal="12.5,3" rad="0.18"/>
  </Sources>
  <Systems>
    <System name="Jitter" distance="0.03"/>
    <System name="Perturbation" angle="20" every="2"/>
    <System name="Inspector" fine="3"/>
  </Systems>
  <Outputs every="5">
    <MeasurementArea id="hall" xmin="4" ymin="0.5" xmax="7.5" ymax="7.5"/>
    <MeasurementLine id="gates"><Point x="7" y="0"/><Point x="7" y="8"/></MeasurementLine>
    <Processor name="PedestrianVelocity" backSteps="7"/>
    <Processor name="PedestrianTargetId"/>
    <Processor name="PedestrianLineCross" measurementLineId="gates"/>
    <Processor name="Flow" measurementLineId="gates"/>
    <Processor name="FundamentalDiagramA" measurementLineId="gates" deltaTime="4"/>
    <Processor name="FundamentalDiagramB" measurementAreaId="hall"/>
    <Processor name="AreaDensityVoronoi" measurementAreaId="hall"/>
    <Processor name="PedestrianWaitingTime" waitingAreaId="hall"/>
    <Processor name="PedestrianEvacuationTime"/>
    <Processor name="TestNumberOverlaps" maxOverlaps="100000"/>
  </Outputs>
</Simulation>
